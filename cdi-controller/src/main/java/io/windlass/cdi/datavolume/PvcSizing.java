package io.windlass.cdi.datavolume;

import static io.windlass.kubevirt.cdi.CdiAnnotations.DEFAULT_CLASS;
import static io.windlass.kubevirt.cdi.CdiAnnotations.DEFAULT_VIRT_CLASS;
import static io.windlass.kubevirt.cdi.CdiAnnotations.MINIMUM_CLAIM_SIZE;

import io.windlass.cdi.action.KnownPhrases;
import io.windlass.cdi.settings.Installation;
import io.windlass.cdi.storage.PersistentVolume;
import io.windlass.cdi.storage.StorageClass;
import io.windlass.controller.Blocked;
import io.windlass.controller.BlockedException;
import io.windlass.json.Amount;
import io.windlass.kubevirt.cdi.CdiLabels;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.cdi.PvcContents;
import io.windlass.kubevirt.cdi.StorageProfile;
import io.windlass.kubevirt.cdi.StorageProfile.ClaimProperties;
import io.windlass.kubevirt.k8s.PvcSpec;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Turns a DataVolume's {@code pvc} or {@code storage} into the spec of its PVC.
 *
 * @param pvs those from which the modes are taken if there is no storage class
 */
record PvcSizing(DataVolume volume, Installation installation, List<PersistentVolume> pvs) {
    private static final Amount SMALLEST = Amount.parse("1Mi");
    private static final Amount LARGEST = Amount.parse("1Ei");

    /** Returns the spec with its class and modes. Its size is still what the user wrote. */
    PvcSpec shape() {
        PvcSpec verbatim = volume.spec().pvc();
        PvcSpec partial = volume.spec().storage();
        if (verbatim != null && partial == null) {
            return verbatim;
        }
        if (partial == null || verbatim != null) {
            throw invalid("Exactly one of spec.pvc and spec.storage must be set");
        }
        PvcSpec spec = partial;
        if (isArchive()) {
            if (spec.isBlock()) {
                throw invalid("An archive needs a Filesystem volume");
            }
            spec = spec.withVolumeMode(PvcSpec.FILESYSTEM);
        }
        if (spec.storageClassName().isEmpty()) {
            spec = defaultClass().map(spec::withStorageClassName).orElse(spec);
        }
        return withModes(spec);
    }

    /** Returns the class that the PVC will have. The API server fills in the default for a {@code pvc}. */
    Optional<StorageClass> classOf(PvcSpec spec) {
        return spec.storageClassName()
                .or(() -> markedClass(DEFAULT_CLASS))
                .flatMap(installation.storage()::storageClass);
    }

    /** Returns the size that the user wrote, unless it is absent or zero. */
    Optional<Amount> asked(PvcSpec spec) {
        Optional<Amount> size;
        try {
            size = spec.request().filter(amount -> !amount.isZero());
        } catch (IllegalArgumentException e) {
            throw invalid(sizeField() + ": " + e.getMessage());
        }
        Amount least = volume.spec().storage() == null ? Amount.of(1) : SMALLEST;
        if (size.isPresent() && (size.get().compareTo(least) < 0 || size.get().compareTo(LARGEST) > 0)) {
            throw invalid(sizeField() + " must be from " + least + " to " + LARGEST + ", not " + size.get());
        }
        return size;
    }

    Amount required(PvcSpec spec) {
        return asked(spec)
                .orElseThrow(() -> invalid(sizeField() + " is missing. Only a clone with spec.storage may omit it"));
    }

    /** Returns the spec with room for an image of this size. A {@code pvc} stays as it is. */
    PvcSpec holding(PvcSpec spec, Amount image) {
        if (volume.spec().storage() == null) {
            return spec;
        }
        return atLeastMinimum(
                spec, spec.isBlock() ? image : installation.overhead(spec).required(image));
    }

    /** Returns the spec with this request, or the least that its class provisions. */
    PvcSpec atLeastMinimum(PvcSpec spec, Amount size) {
        Optional<String> minimum =
                profileOf(spec).flatMap(profile -> profile.metadata().annotation(MINIMUM_CLAIM_SIZE));
        try {
            return spec.withRequest(minimum.filter(text -> !text.isBlank())
                    .map(Amount::parse)
                    .filter(least -> least.compareTo(size) > 0)
                    .orElse(size));
        } catch (IllegalArgumentException e) {
            throw invalid(MINIMUM_CLAIM_SIZE + " of the StorageProfile: " + e.getMessage());
        }
    }

    private PvcSpec withModes(PvcSpec spec) {
        Optional<ClaimProperties> match = offeredModes(spec).stream()
                .filter(offered ->
                        spec.volumeMode().isEmpty() || offered.volumeMode().equals(spec.volumeMode()))
                .filter(offered -> spec.accessModes().isEmpty()
                        || !Collections.disjoint(offered.accessModes(), spec.accessModes()))
                .findFirst();
        if (!spec.accessModes().isEmpty()) {
            return spec.volumeMode().isEmpty()
                    ? spec.withVolumeMode(match.map(ClaimProperties::volumeMode).orElse(PvcSpec.FILESYSTEM))
                    : spec;
        }
        return match.map(found -> spec.withAccessModes(found.accessModes()).withVolumeMode(found.volumeMode()))
                .orElseThrow(() -> withoutModes(spec));
    }

    private BlockedException withoutModes(PvcSpec spec) {
        String why = "spec.storage.accessModes is missing, and " + whyNoModes(spec);
        // With this label, upstream leaves the modes to cdi-apiserver's webhook, and so reports only that there is no
        // PVC.
        if (volume.metadata().label(CdiLabels.APPLY_STORAGE_PROFILE).equals(Optional.of("true"))) {
            return Blocked.of(CdiReasons.NOT_FOUND, KnownPhrases.NO_PVC + ": " + why)
                    .exception();
        }
        boolean hasClass = spec.storageClassName()
                .flatMap(installation.storage()::storageClass)
                .isPresent();
        return invalid((hasClass ? KnownPhrases.NO_MODE_IN_PROFILE : KnownPhrases.NO_ACCESS_MODE) + ": " + why);
    }

    private List<ClaimProperties> offeredModes(PvcSpec spec) {
        String name = spec.storageClassName().orElse("");
        if (installation.storage().storageClass(name).isEmpty()) {
            return pvs.stream()
                    .filter(found -> found.storageClass().equals(name))
                    .filter(found -> spec.volumeName().isEmpty()
                            ? found.isAvailable()
                            : found.metadata().name().equals(spec.volumeName()))
                    .map(found -> new ClaimProperties(found.accessModes(), found.volumeMode()))
                    .toList();
        }
        // Not ErrClaimNotValid, on which virtctl would give up: the profile of a new class is about to be created.
        return profileOf(spec)
                .filter(profile -> profile.status() != null)
                .orElseThrow(() -> Blocked.of(CdiReasons.AWAITING_CONFIG, "Waiting for StorageProfile " + name)
                        .exception())
                .claimPropertySets();
    }

    private String whyNoModes(PvcSpec spec) {
        String name = spec.storageClassName().orElse("");
        if (name.isEmpty()) {
            return "there is no default storage class or free PV to take it from";
        }
        return installation.storage().storageClass(name).isEmpty()
                ? "storage class " + name + " does not exist"
                : "StorageProfile " + name + " has no claimPropertySets"
                        + (spec.volumeMode().isEmpty() ? "" : " for " + spec.volumeMode());
    }

    private Optional<StorageProfile> profileOf(PvcSpec spec) {
        return spec.storageClassName().flatMap(installation.storage()::profile);
    }

    private Optional<String> defaultClass() {
        return (isArchive() ? Optional.<String>empty() : markedClass(DEFAULT_VIRT_CLASS))
                .or(() -> markedClass(DEFAULT_CLASS));
    }

    private Optional<String> markedClass(String annotation) {
        return installation.storage().markedClass(annotation);
    }

    private boolean isArchive() {
        return PvcContents.ARCHIVE.equals(volume.spec().contentType());
    }

    private String sizeField() {
        return (volume.spec().storage() == null ? "spec.pvc" : "spec.storage") + ".resources.requests.storage";
    }

    static BlockedException invalid(String message) {
        return Blocked.of(CdiReasons.CLAIM_NOT_VALID, message).exception();
    }
}
