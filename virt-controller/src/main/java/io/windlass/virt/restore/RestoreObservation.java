package io.windlass.virt.restore;

import com.google.common.primitives.Longs;
import io.windlass.controller.Caches;
import io.windlass.controller.Context;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.csi.VolumeSnapshot;
import io.windlass.kubevirt.instancetype.TypeRole;
import io.windlass.kubevirt.k8s.ControllerRevision;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.snapshot.DataVolumeManifest;
import io.windlass.kubevirt.snapshot.SnapshotMarks;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmRestore;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import io.windlass.kubevirt.snapshot.VmSnapshotContent;
import io.windlass.kubevirt.snapshot.VmVolume;
import io.windlass.kubevirt.snapshot.VolumeBackup;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.snapshot.VmDisk;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All that decides a restore's next step.
 *
 * @param volumes those that the status records, or else those that it is about to
 * @param statePvcs the PVCs that hold, or have held, the target's TPM and EFI state
 * @param revisions has no entry for a revision that the snapshot names and that is gone
 */
record RestoreObservation(
        VmRestore restore,
        Optional<VmSnapshot> snapshot,
        Optional<VmSnapshotContent> content,
        Optional<VmManifest> target,
        Optional<VirtualMachineInstance> vmi,
        List<RestoreVolume> volumes,
        List<Pvc> statePvcs,
        Map<TypeRole, RevisionCopy> revisions,
        Instant now) {

    static RestoreObservation of(VmRestore restore, Context<?> caches) {
        ObjectKey key = restore.metadata().key();
        ObjectKey targetKey = key.sibling(restore.spec().target().name());
        Optional<VmSnapshot> snapshot =
                caches.get(VmSnapshot.KIND, key.sibling(restore.spec().snapshotName()));
        Optional<VmSnapshotContent> content =
                snapshot.flatMap(found -> caches.get(VmSnapshotContent.KIND, key.sibling(found.contentName())));
        Optional<VmManifest> target = caches.get(VmManifest.KIND, targetKey);
        Map<TypeRole, RevisionCopy> revisions = new EnumMap<>(TypeRole.class);
        for (TypeRole field : TypeRole.values()) {
            content.flatMap(saved -> saved.vm().revisionName(field))
                    .flatMap(name -> caches.get(ControllerRevision.KIND, key.sibling(name)))
                    .ifPresent(original -> revisions.put(field, RevisionCopy.of(original, restore, target, caches)));
        }
        return new RestoreObservation(
                restore,
                snapshot,
                content,
                target,
                target.flatMap(found -> caches.get(VirtualMachineInstance.KIND, targetKey)),
                entries(restore, content).stream()
                        .map(entry -> volume(restore, entry, content, caches))
                        .toList(),
                VmDisk.statePvcs(targetKey, caches),
                revisions,
                caches.now());
    }

    /** Recorded names stand, whoever chose them. Memory dumps are not restored. */
    private static List<VmRestore.RestoredVolume> entries(VmRestore restore, Optional<VmSnapshotContent> content) {
        if (!restore.status().restores().isEmpty()) {
            return restore.status().restores();
        }
        return content.stream()
                .flatMap(saved -> saved.backups().stream()
                        .filter(backup -> saved.vm()
                                .volume(backup.volumeName())
                                .filter(VmVolume::isMemoryDump)
                                .isEmpty())
                        .map(backup -> {
                            String name = restore.pvcNameFor(backup);
                            boolean hasTemplate = saved.vm()
                                    .dataVolumeTemplate(backup.pvcName())
                                    .isPresent();
                            return new VmRestore.RestoredVolume(
                                    backup.volumeName(), name, backup.volumeSnapshotName(), hasTemplate ? name : null);
                        }))
                .toList();
    }

    private static RestoreVolume volume(
            VmRestore restore, VmRestore.RestoredVolume entry, Optional<VmSnapshotContent> content, Caches caches) {
        ObjectKey key = restore.metadata().key().sibling(entry.persistentVolumeClaim());
        Optional<VolumeBackup> backup = content.flatMap(saved -> saved.backup(entry.volumeName()));
        boolean bindsLate = backup.flatMap(saved -> caches.get(
                        Kinds.STORAGE_CLASS,
                        ObjectKey.named(saved.persistentVolumeClaim().storageClass())))
                .filter(storage -> "WaitForFirstConsumer".equals(storage.getVolumeBindingMode()))
                .isPresent();
        return new RestoreVolume(
                restore,
                entry,
                backup,
                caches.get(VolumeSnapshot.KIND, key.sibling(entry.volumeSnapshotName())),
                caches.get(Pvc.KIND, key),
                caches.get(DataVolume.KIND, key),
                caches.get(Pvc.KIND, key.sibling(RestoreVolume.trialName(restore, entry.volumeName()))),
                bindsLate,
                VmDisk.vmsNaming(key, caches).stream().map(ObjectKey::name).toList());
    }

    String name() {
        return restore.metadata().name();
    }

    ObjectKey targetKey() {
        return restore.metadata().key().sibling(restore.spec().target().name());
    }

    VmManifest savedVm() {
        return content.orElseThrow().vm();
    }

    boolean hasBegun() {
        return !restore.status().restores().isEmpty();
    }

    boolean holdsLock() {
        return target.filter(vm -> vm.restoreInProgress().equals(name())).isPresent();
    }

    /** Returns whether the target has the restored spec and disks. */
    boolean hasSwitched() {
        return target.filter(vm -> restore.hasMarked(vm.metadata())).isPresent();
    }

    boolean hasStoredCommit() {
        return restore.metadata()
                .annotation(SnapshotMarks.COMMITTED)
                .equals(Optional.of(restore.metadata().uid()));
    }

    /** Returns whether the way back is closed. KubeVirt's own controller stores no mark of that, but leaves traces. */
    boolean isCommitted() {
        boolean stateIsSwapped = holdsLock()
                && stateVolume()
                        .flatMap(RestoreVolume::restored)
                        .filter(statePvcs::contains)
                        .isPresent();
        return hasStoredCommit()
                || stateIsSwapped
                || volumes.stream()
                        .anyMatch(volume ->
                                volume.isInPlace() && volume.restored().isPresent());
    }

    /** Returns for how much longer the API server may store a PVC whose create was not answered. */
    Optional<Duration> pvcMayLandFor() {
        return restore.metadata()
                .annotation(SnapshotMarks.CREATING_UNTIL)
                .map(Longs::tryParse)
                .map(Instant::ofEpochMilli)
                .filter(now::isBefore)
                .map(until -> Duration.between(now, until));
    }

    Optional<RestoreVolume> volume(String name) {
        return volumes.stream().filter(volume -> volume.name().equals(name)).findFirst();
    }

    Optional<RestoreVolume> stateVolume() {
        return volume(SnapshotMarks.stateVolumeName(
                content.map(saved -> saved.vm().name()).orElse(targetKey().name())));
    }

    /** Returns the saved DataVolume template of a volume, under its new name. */
    Optional<DataVolumeManifest> templateOf(RestoreVolume volume) {
        return volume.backup()
                .flatMap(backup -> savedVm().dataVolumeTemplate(backup.pvcName()))
                .map(template -> template.withName(volume.pvcName()));
    }
}
