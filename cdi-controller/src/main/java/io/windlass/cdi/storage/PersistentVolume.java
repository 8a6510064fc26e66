package io.windlass.cdi.storage;

import static io.windlass.kubevirt.cdi.CdiAnnotations.BOUND_BY_CONTROLLER;
import static io.windlass.kubevirt.cdi.CdiAnnotations.FILLED_FOR;
import static io.windlass.kubevirt.cdi.CdiAnnotations.PROVISIONED_BY;
import static io.windlass.kubevirt.cdi.CdiAnnotations.SET_ASIDE_FOR;
import static io.windlass.kubevirt.cdi.CdiAnnotations.TOUCHED;
import static io.windlass.kubevirt.cdi.CdiAnnotations.WRITABLE_BY;

import io.windlass.cache.Index;
import io.windlass.cdi.action.Action;
import io.windlass.controller.Caches;
import io.windlass.json.Amount;
import io.windlass.json.JsonObject;
import io.windlass.json.JsonView;
import io.windlass.json.Trim;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.k8s.PvcSpec;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A PersistentVolume, of which the cache holds only what {@link #TRIM} keeps. */
public record PersistentVolume(JsonObject json) implements JsonView {
    public static final Kind<PersistentVolume> KIND = Kinds.PERSISTENT_VOLUME.as(PersistentVolume.class);

    public static final Trim TRIM = Trim.keeping(
                    "spec.accessModes",
                    "spec.capacity",
                    "spec.claimRef",
                    "spec.csi.driver",
                    "spec.persistentVolumeReclaimPolicy",
                    "spec.storageClassName",
                    "spec.volumeMode",
                    "status.phase")
            .andDropping("metadata.managedFields", "metadata.labels")
            .andKeepingOnly(
                    "metadata.annotations",
                    FILLED_FOR,
                    WRITABLE_BY,
                    SET_ASIDE_FOR,
                    TOUCHED,
                    BOUND_BY_CONTROLLER,
                    PROVISIONED_BY);

    /**
     * The {@code claimRef.name} of a PV that is set aside. No PVC of ours has it, so the binder leaves the PV alone.
     */
    private static final String NOBODY = "set-aside.windlass.io";

    /** By the key of the PVC that it is set aside for. */
    public static final Index<PersistentVolume> SET_ASIDE = Index.by(
            KIND,
            "set-aside",
            volume -> volume.setAsideFor().map(ObjectKey::toString).orElse(""));

    /** By the key of the PVC that it is bound to or reserved for. */
    public static final Index<PersistentVolume> BY_CLAIM_REF = Index.by(
            KIND,
            "claimRef",
            volume -> volume.claimRef().map(ObjectKey::toString).orElse(""));

    /** By class; under the empty name if it has none. */
    public static final Index<PersistentVolume> BY_CLASS =
            new Index<>(KIND, "class", volume -> List.of(volume.storageClass()));

    /** Returns the PV that the PVC names, if the cache has it. */
    public static Optional<PersistentVolume> of(Pvc pvc, Caches caches) {
        String name = pvc.spec().volumeName();
        return name.isEmpty() ? Optional.empty() : caches.get(KIND, ObjectKey.named(name));
    }

    public String name() {
        return metadata().name();
    }

    public Metadata metadata() {
        return Metadata.of(json);
    }

    public String storageClass() {
        return json.object("spec").string("storageClassName");
    }

    public List<String> accessModes() {
        return json.object("spec").array("accessModes").strings();
    }

    public String volumeMode() {
        return json.object("spec").string("volumeMode").equals(PvcSpec.BLOCK) ? PvcSpec.BLOCK : PvcSpec.FILESYSTEM;
    }

    public Amount capacity() {
        String size = json.object("spec", "capacity").string("storage");
        return size.isEmpty() ? Amount.ZERO : Amount.parse(size);
    }

    /** Returns its CSI driver; empty if it has none. */
    public String driver() {
        return json.object("spec", "csi").string("driver");
    }

    public boolean isAvailable() {
        return json.object("status").string("phase").equals("Available");
    }

    /** Returns whether Kubernetes wipes it each time that it is released. */
    public boolean isRecycled() {
        return reclaimPolicy().equals("Recycle");
    }

    /** Returns the PVC for whose sake it is kept from the binder. The annotation counts only with its reservation. */
    public Optional<ObjectKey> setAsideFor() {
        JsonObject reference = json.object("spec", "claimRef");
        return metadata()
                .annotation(SET_ASIDE_FOR)
                .filter(key -> reference.string("name").equals(NOBODY)
                        && reference.string("uid").isEmpty())
                .map(ObjectKey::parse);
    }

    /**
     * Returns it reserved for a PVC that does not exist. A {@code claimRef} without a UID makes the PV Available and
     * never Released, so its reclaim policy does not apply, and the binder gives it to nobody.
     */
    public PersistentVolume setAside(ObjectKey target) {
        return reservedFor(target.sibling(NOBODY)).annotated(SET_ASIDE_FOR, target.toString());
    }

    /** Returns it free again, as it was before {@link #setAside}. */
    public PersistentVolume putBack() {
        return withClaimRef(null).annotated(SET_ASIDE_FOR, null);
    }

    public PersistentVolume annotated(String key, @Nullable String value) {
        return new PersistentVolume(
                json.with("metadata", metadata().withAnnotation(key, value).json()));
    }

    private PersistentVolume withClaimRef(@Nullable JsonObject reference) {
        return new PersistentVolume(json.edit("spec", spec -> spec.with("claimRef", reference)));
    }

    /** Returns the action that edits it, on condition that its resourceVersion is still the observed one. */
    public Action edit(UnaryOperator<PersistentVolume> change) {
        return new Action.Replace<>(KIND, this, change);
    }

    /** Returns whether the binder would find it right for a PVC of this spec, were it free. */
    public boolean fits(PvcSpec spec) {
        return !metadata().isDeleting()
                && storageClass().equals(spec.storageClassName().orElse(""))
                && volumeMode().equals(PvcSpec.BLOCK) == spec.isBlock()
                && accessModes().containsAll(spec.accessModes())
                && capacity().compareTo(spec.request().orElse(Amount.ZERO)) >= 0;
    }

    public String reclaimPolicy() {
        return json.object("spec").string("persistentVolumeReclaimPolicy");
    }

    public PersistentVolume withReclaimPolicy(String policy) {
        return new PersistentVolume(json.edit("spec", spec -> spec.with("persistentVolumeReclaimPolicy", policy)));
    }

    public PersistentVolume touched(boolean isTouched) {
        return annotated(TOUCHED, isTouched ? "true" : null);
    }

    /** Returns it reserved for a PVC that is yet to be created. */
    public PersistentVolume reservedFor(ObjectKey pvc) {
        return withClaimRef(JsonObject.EMPTY.with("namespace", pvc.namespace()).with("name", pvc.name()));
    }

    /** Returns the UID in its {@code claimRef}; empty if it is free or only reserved. */
    public String claimUid() {
        return json.object("spec", "claimRef").string("uid");
    }

    public boolean isClaimed() {
        return !claimUid().isEmpty();
    }

    /** Returns whether Kubernetes has found its PVC gone, and may be deleting the storage behind it. */
    public boolean isReleased() {
        return metadata().isDeleting()
                || List.of("Released", "Failed").contains(json.object("status").string("phase"));
    }

    /** Returns the PVC that it is bound to or reserved for. */
    public Optional<ObjectKey> claimRef() {
        JsonObject reference = json.object("spec", "claimRef");
        return reference.isEmpty()
                ? Optional.empty()
                : Optional.of(ObjectKey.of(reference.string("namespace"), reference.string("name")));
    }

    public boolean belongsTo(Pvc pvc) {
        return claimUid().equals(pvc.uid());
    }

    /** Returns whether it was filled for this very PVC, and its {@code claimRef} names that PVC. */
    public boolean wasFilledFor(Pvc pvc) {
        return belongsTo(pvc) && metadata().annotation(FILLED_FOR).equals(Optional.of(pvc.uid()));
    }

    /** Returns it with its {@code claimRef} moved to the PVC, and marked as filled for it. One write does both. */
    public PersistentVolume handedTo(Pvc pvc) {
        JsonObject reference = JsonObject.EMPTY
                .with("apiVersion", "v1")
                .with("kind", "PersistentVolumeClaim")
                .with("namespace", pvc.key().namespace())
                .with("name", pvc.name())
                .with("uid", pvc.uid());
        return withClaimRef(reference).annotated(FILLED_FOR, pvc.uid());
    }
}
