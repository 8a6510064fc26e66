package io.windlass.virt.export;

import io.windlass.cache.Index;
import io.windlass.controller.Blocked;
import io.windlass.controller.Caches;
import io.windlass.kubevirt.core.PvcUse;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.csi.VolumeSnapshot;
import io.windlass.kubevirt.export.VmExport;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.snapshot.LocalReference;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import io.windlass.kubevirt.snapshot.VmSnapshotContent;
import io.windlass.kubevirt.snapshot.VmVolume;
import io.windlass.kubevirt.snapshot.VolumeBackup;
import io.windlass.kubevirt.support.Refusal;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.snapshot.VmDisk;
import io.windlass.virt.status.KnownPhrases;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What an export serves, as far as the caches tell.
 *
 * @param vm the VM that the manifest describes
 * @param missing the copies of a snapshot's disks that are yet to be made
 * @param obstacle why nothing may be served now
 */
record ExportSource(
        List<ServedVolume> volumes, Optional<VmManifest> vm, List<Pvc> missing, Optional<Blocked> obstacle) {
    static final String IN_USE = "InUse";
    static final String PVC_NOT_FOUND = "PVCNotFound";
    private static final String NOT_POPULATED = "VolumesNotPopulated";

    static final Index<VirtualMachineInstance> WRITERS = new Index<>(
            VirtualMachineInstance.KIND,
            "unfinished-pvc-writers",
            vmi -> vmi.isFinal()
                    ? List.of()
                    : vmi.spec().pvcUses().stream()
                            .filter(use -> use.access() != PvcUse.Access.READS)
                            .map(use ->
                                    vmi.metadata().key().sibling(use.pvcName()).toString())
                            .distinct()
                            .toList());

    static ExportSource of(VmExport export, Caches caches) {
        LocalReference source = export.spec().source();
        ObjectKey key = export.metadata().key().sibling(source.name());
        if (source.is(Pvc.KIND)) {
            VmDisk disk = VmDisk.of(key.name(), key, caches);
            return disk.pvc().isEmpty()
                    ? blocked(PVC_NOT_FOUND, KnownPhrases.pvcNotFound(key))
                    : ofDisks(List.of(disk), Optional.empty(), caches);
        }
        if (source.is(VmManifest.KIND)) {
            return caches.get(VmManifest.KIND, key)
                    .map(vm -> ofVm(vm, caches))
                    .orElseGet(() -> blocked("VMNotFound", source + " does not exist"));
        }
        if (source.is(VmSnapshot.KIND)) {
            return caches.get(VmSnapshot.KIND, key)
                    .map(snapshot -> ofSnapshot(snapshot, export, caches))
                    .orElseGet(() -> blocked("VMSnapshotNotFound", source + " does not exist"));
        }
        return blocked(
                Refusal.REASON,
                "The export of a " + source.kind()
                        + " is not supported: the source must be a PersistentVolumeClaim, a VirtualMachine or a VirtualMachineSnapshot");
    }

    static ExportSource blocked(String reason, String message) {
        return new ExportSource(List.of(), Optional.empty(), List.of(), Optional.of(Blocked.of(reason, message)));
    }

    List<String> pvcNames() {
        return volumes.stream().map(volume -> volume.pvc().name()).toList();
    }

    private static ExportSource ofVm(VmManifest vm, Caches caches) {
        if (caches.get(VirtualMachineInstance.KIND, vm.metadata().key())
                .filter(vmi -> !vmi.isFinal())
                .isPresent()) {
            return blocked(IN_USE, KnownPhrases.runningVm(vm.metadata().key()));
        }
        if (!vm.restoreInProgress().isEmpty() || vm.isMovingVolumes()) {
            return blocked(IN_USE, "The disks of VM " + vm.name() + " are being restored or migrated");
        }
        return ofDisks(VmDisk.allOf(vm, caches), Optional.of(vm), caches);
    }

    private static ExportSource ofDisks(List<VmDisk> disks, Optional<VmManifest> vm, Caches caches) {
        Map<String, ServedVolume> volumes = new LinkedHashMap<>();
        for (VmDisk disk : disks) {
            if (disk.unfit().isPresent()) {
                return blocked(
                        NOT_POPULATED,
                        vm.map(owner -> KnownPhrases.unfilledVm(owner.metadata().key()))
                                .orElse(disk.unfit().get()));
            }
            Pvc pvc = disk.pvc().orElseThrow();
            if (!caches.byIndex(WRITERS, pvc.key().toString()).isEmpty()) {
                return blocked(IN_USE, KnownPhrases.pvcInUse(pvc.key()));
            }
            volumes.putIfAbsent(
                    pvc.name(),
                    ServedVolume.of(
                            pvc.name(),
                            pvc,
                            vm.filter(owner -> isGuestDisk(owner, disk.volumeName()))
                                    .isPresent(),
                            caches));
        }
        return new ExportSource(List.copyOf(volumes.values()), vm, List.of(), Optional.empty());
    }

    private static ExportSource ofSnapshot(VmSnapshot snapshot, VmExport export, Caches caches) {
        ObjectKey key = export.metadata().key();
        VmSnapshotContent content = caches.get(VmSnapshotContent.KIND, key.sibling(snapshot.contentName()))
                .orElse(null);
        ExportSource notReady =
                blocked("VMSnapshotNotReady", "Snapshot " + snapshot.metadata().name() + " is not ready");
        if (content == null || !snapshot.isReady()) {
            return notReady;
        }
        Map<String, ServedVolume> volumes = new LinkedHashMap<>();
        Map<String, Pvc> missing = new LinkedHashMap<>();
        for (VolumeBackup backup : content.backups()) {
            String name = key.name() + "-" + backup.pvcName();
            Optional<Pvc> copy = caches.get(Pvc.KIND, key.sibling(name));
            Optional<VolumeSnapshot> data = caches.get(VolumeSnapshot.KIND, key.sibling(backup.volumeSnapshotName()));
            if (copy.filter(pvc -> !pvc.metadata().isControlledBy(export.metadata())
                            || pvc.metadata().isDeleting())
                    .isPresent()) {
                return blocked(NOT_POPULATED, "PVC " + name + " is not this export's, or is being deleted");
            } else if (copy.isPresent()) {
                volumes.putIfAbsent(
                        name,
                        ServedVolume.of(
                                backup.pvcName(), copy.get(), isGuestDisk(content.vm(), backup.volumeName()), caches));
            } else if (data.isPresent()) {
                missing.putIfAbsent(name, backup.restoredAs(name, data.get()));
            } else {
                return notReady;
            }
        }
        return new ExportSource(
                List.copyOf(volumes.values()),
                Optional.of(content.vm()),
                List.copyOf(missing.values()),
                Optional.empty());
    }

    private static boolean isGuestDisk(VmManifest vm, String volumeName) {
        return vm.volume(volumeName).filter(VmVolume::isDisk).isPresent() && !vm.isSharedFilesystem(volumeName);
    }
}
