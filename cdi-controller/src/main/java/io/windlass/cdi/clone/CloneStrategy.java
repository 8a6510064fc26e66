package io.windlass.cdi.clone;

import static io.windlass.kubevirt.cdi.CdiAnnotations.USE_POPULATOR;

import com.google.common.base.Strings;
import io.windlass.cdi.action.KnownPhrases;
import io.windlass.cdi.profile.Profiles;
import io.windlass.cdi.settings.Installation;
import io.windlass.cdi.storage.CloneType;
import io.windlass.cdi.storage.ObservedPvc;
import io.windlass.cdi.storage.ObservedSnapshot;
import io.windlass.cdi.storage.ObservedSource;
import io.windlass.cdi.storage.StorageCatalog;
import io.windlass.cdi.storage.StorageClass;
import io.windlass.events.Event;
import io.windlass.json.Amount;
import io.windlass.kubevirt.k8s.PvcSpec;
import java.util.Optional;

/**
 * How a clone will be made.
 *
 * @param fallback why it is a copy although a faster way was wanted
 */
public record CloneStrategy(CloneType type, Optional<Fallback> fallback) {
    /**
     * Why the storage cannot make the clone.
     *
     * @param summary the value of the PVC's {@code cloneFallbackReason}
     */
    public record Fallback(String reason, String summary, String detail) {
        public Event event() {
            return Event.warning(reason, summary + ". Copying over the network, because " + detail);
        }
    }

    private record Origin(boolean isSnapshot, String driver, boolean isBlock, Amount size) {}

    /** Chooses for a source that is ready. Without a populator, only a copy is possible. */
    public static CloneStrategy choose(
            ObservedSource source,
            PvcSpec target,
            Optional<StorageClass> targetClass,
            boolean usesPopulator,
            Installation installation) {
        StorageCatalog catalog = installation.storage();
        Origin origin = originOf(source, target, catalog);
        CloneType wanted = CloneType.of(installation.cdi().cloneStrategyOverride())
                .or(() -> targetClass.map(found -> Profiles.preferredClone(found, catalog)))
                .orElse(CloneType.SNAPSHOT);
        if (wanted == CloneType.COPY) {
            return new CloneStrategy(CloneType.COPY, Optional.empty());
        }
        CloneType type = origin.isSnapshot() ? CloneType.SNAPSHOT : wanted;
        Optional<Fallback> obstacle = targetClass.isEmpty()
                ? because("NoPopulator", KnownPhrases.NO_CSI_DRIVER, "the target has no storage class")
                : ofDriver(origin, type, targetClass.get(), catalog)
                        .or(() -> ofShape(origin, target, targetClass.get()))
                        .or(() -> usesPopulator
                                ? Optional.empty()
                                : because(
                                        "NoPopulator",
                                        "Populators are off",
                                        "the annotation " + USE_POPULATOR + " is false"));
        return new CloneStrategy(obstacle.isPresent() ? CloneType.COPY : type, obstacle);
    }

    private static Origin originOf(ObservedSource source, PvcSpec target, StorageCatalog catalog) {
        if (source.isSnapshot()) {
            ObservedSnapshot snapshot = source.readySnapshot();
            return new Origin(
                    true,
                    snapshot.driver(),
                    snapshot.isBlock(),
                    snapshot.size().or(target::request).orElse(Amount.ZERO));
        }
        ObservedPvc found = source.readyPvc();
        String driver = found.pv()
                .map(pv -> Strings.emptyToNull(pv.driver()))
                .or(() -> catalog.storageClass(found.pvc().storageClass()).map(StorageClass::provisioner))
                .orElse("");
        return new Origin(
                false, driver, found.pvc().spec().isBlock(), found.pvc().capacity());
    }

    private static Optional<Fallback> ofDriver(
            Origin origin, CloneType type, StorageClass target, StorageCatalog catalog) {
        if (!catalog.isCsi(target)) {
            return because(
                    "NoPopulator",
                    KnownPhrases.NO_CSI_DRIVER,
                    "storage class " + target.name() + " has no CSI driver to snapshot or clone with");
        }
        if (!origin.driver().equals(target.provisioner())) {
            return because(
                    origin.isSnapshot() ? "NoProvisionerMatch" : "IncompatibleProvisioners",
                    "The CSI drivers differ",
                    "the source is not on the target's driver, " + target.provisioner());
        }
        if (type == CloneType.SNAPSHOT
                && !origin.isSnapshot()
                && catalog.snapshotClass(target).isEmpty()) {
            return because(
                    "NoVolumeSnapshotClass",
                    "The source cannot be snapshotted",
                    "there is no VolumeSnapshotClass for the driver " + target.provisioner());
        }
        return Optional.empty();
    }

    private static Optional<Fallback> ofShape(Origin origin, PvcSpec target, StorageClass targetClass) {
        if (origin.isBlock() != target.isBlock()) {
            return because(
                    "IncompatibleVolumeModes",
                    KnownPhrases.MODES_DIFFER,
                    "only " + (origin.isBlock() ? "the source" : "the target") + " is a block volume");
        }
        if (!target.volumeName().isEmpty() || target.hasSelector()) {
            return because(
                    "TargetAlreadyBound",
                    "The target is not provisioned",
                    "the target asks for a PV that exists already");
        }
        if (target.request().orElse(Amount.ZERO).compareTo(origin.size()) > 0 && !targetClass.allowVolumeExpansion()) {
            return because(
                    "NoVolumeExpansion",
                    KnownPhrases.NO_EXPANSION,
                    "the target is larger than the source, and storage class " + targetClass.name()
                            + " cannot expand volumes");
        }
        return Optional.empty();
    }

    private static Optional<Fallback> because(String reason, String summary, String detail) {
        return Optional.of(new Fallback(reason, summary, detail));
    }
}
