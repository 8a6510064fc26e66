package io.windlass.virt.snapshot;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kubernetes.client.openapi.models.V1StorageClass;
import io.windlass.controller.Caches;
import io.windlass.controller.ControllerBuilder;
import io.windlass.kubevirt.cdi.StorageProfile;
import io.windlass.kubevirt.csi.VolumeSnapshotClass;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The VolumeSnapshotClasses that could serve one storage class. It can be snapshotted if there is exactly one. */
public record SnapshotClasses(String storageClass, List<String> candidates) {
    /** Lets a controller call {@link #of}. */
    @CanIgnoreReturnValue
    public static <T> ControllerBuilder<T> declare(ControllerBuilder<T> controller) {
        return controller
                .reads(Kinds.STORAGE_CLASS)
                .optional(StorageProfile.KIND)
                .optional(VolumeSnapshotClass.KIND)
                .lazy(VolumeSnapshotClass.KIND);
    }

    /** Takes the StorageProfile's choice, or else the driver's only class, or else its default one. */
    public static SnapshotClasses of(String storageClass, Caches caches) {
        ObjectKey key = ObjectKey.named(storageClass);
        Optional<String> driver = caches.get(Kinds.STORAGE_CLASS, key).map(V1StorageClass::getProvisioner);
        Optional<String> preferred = caches.get(StorageProfile.KIND, key)
                .map(StorageProfile::status)
                .map(StorageProfile.Status::snapshotClass);
        List<VolumeSnapshotClass> ofDriver = caches.list(VolumeSnapshotClass.KIND).stream()
                .filter(candidate -> driver.equals(Optional.of(candidate.driver())))
                .toList();
        return new SnapshotClasses(
                storageClass,
                Stream.<Predicate<VolumeSnapshotClass>>of(
                                candidate -> preferred.equals(
                                        Optional.of(candidate.metadata().name())),
                                VolumeSnapshotClass::isDefault,
                                candidate -> true)
                        .map(rule -> ofDriver.stream()
                                .filter(rule)
                                .map(candidate -> candidate.metadata().name())
                                .toList())
                        .filter(names -> !names.isEmpty())
                        .findFirst()
                        .orElse(List.of()));
    }

    public Optional<String> chosen() {
        return candidates.size() == 1 ? Optional.of(candidates.get(0)) : Optional.empty();
    }

    /** Returns why none is chosen. */
    public String problem() {
        if (storageClass.isEmpty()) {
            return "it has no storage class";
        }
        return "storage class " + storageClass
                + (candidates.isEmpty()
                        ? " has no VolumeSnapshotClass"
                        : " has the VolumeSnapshotClasses " + candidates
                                + ", of which exactly one must be the default");
    }
}
