package io.windlass.virt.restore;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Lists;
import io.windlass.kubevirt.core.PvcUse;
import io.windlass.kubevirt.instancetype.TypeRole;
import io.windlass.kubevirt.snapshot.DataVolumeManifest;
import io.windlass.kubevirt.snapshot.SnapshotMarks;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmRestore;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import io.windlass.kubevirt.snapshot.VolumeBackup;
import io.windlass.virt.status.KnownPhrases;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds why a restore must fail. Each is found before the first change, unless it arises later. */
final class Objections {
    private Objections() {}

    /** Returns what is wrong whether or not the snapshot is there yet. */
    static Optional<String> toRequest(RestoreObservation seen) {
        VmRestore restore = seen.restore();
        if (SnapshotMarks.isFromBackup(restore.metadata())) {
            return Optional.of(
                    "Velero brought this restore back from a backup, so it is not carried out again. Delete it");
        }
        boolean ownerIsGone = restore.metadata().owners().stream()
                .filter(owner -> owner.is(VmManifest.KIND)
                        && owner.name().equals(seen.targetKey().name()))
                .anyMatch(owner -> seen.target()
                        .filter(vm -> vm.metadata().uid().equals(owner.uid()))
                        .isEmpty());
        if (ownerIsGone
                || seen.target().filter(vm -> vm.metadata().isDeleting()).isPresent()) {
            return Optional.of("VM " + seen.targetKey().name() + " has been deleted");
        }
        return restore.spec()
                .mistake()
                .or(() -> seen.snapshot()
                        .filter(VmSnapshot::hasFailed)
                        .map(failed -> "Snapshot " + failed.metadata().name() + " has failed"));
    }

    static Optional<String> toTarget(RestoreObservation seen) {
        return seen.target()
                .filter(vm ->
                        !vm.metadata().uid().equals(seen.savedVm().metadata().uid()))
                .map(vm -> KnownPhrases.RESTORE_TARGET_EXISTS + ": VM " + vm.name()
                        + " is not the VM that the snapshot was taken of");
    }

    /** Returns what is wrong with restoring this content. */
    static Optional<String> toContent(RestoreObservation seen) {
        return Stream.of(
                        overrides(seen),
                        doubledNames(seen),
                        seen.volumes().stream().flatMap(volume -> takenName(volume, seen).stream()),
                        sharedDisks(seen),
                        lostRevisions(seen),
                        foreignState(seen).stream(),
                        patches(seen).stream())
                .flatMap(objections -> objections)
                .findFirst();
    }

    private static Stream<String> overrides(RestoreObservation seen) {
        return seen.restore().spec().overrides().stream()
                .map(override -> Strings.nullToEmpty(override.volumeName()))
                .filter(name -> seen.volume(name).isEmpty())
                .map(name ->
                        "spec.volumeRestoreOverrides names the volume " + name + ", which the snapshot does not hold");
    }

    private static Stream<String> doubledNames(RestoreObservation seen) {
        return ImmutableMultiset.copyOf(Lists.transform(seen.volumes(), RestoreVolume::pvcName)).entrySet().stream()
                .filter(name -> name.getCount() > 1)
                .map(name -> "Several volumes would be restored into PVC " + name.getElement());
    }

    private static Optional<String> takenName(RestoreVolume volume, RestoreObservation seen) {
        if (volume.backup().isEmpty()) {
            return Optional.of("The snapshot no longer holds volume " + volume.name());
        }
        String pvc = "PVC " + volume.pvcName();
        if (!volume.isInPlace()) {
            boolean taken = volume.occupant().isPresent()
                    || (volume.restored().isEmpty()
                            && (volume.dataVolume().isPresent()
                                    || volume.users().contains(seen.targetKey().name())));
            return taken
                    ? Optional.of("The name of " + pvc + " is taken. Only volumeRestorePolicy InPlace replaces a disk")
                    : Optional.empty();
        }
        Optional<String> other = volume.users().stream()
                .filter(user -> !user.equals(seen.targetKey().name()))
                .findFirst();
        if (other.isPresent()) {
            return Optional.of(pvc + " is not replaced, since VM " + other.get() + " uses it");
        }
        boolean isTargets = !volume.users().isEmpty()
                || volume.occupant().filter(seen.statePvcs()::contains).isPresent();
        if (!isTargets
                && volume.occupant()
                        .filter(old -> !old.uid()
                                .equals(volume.backup()
                                        .get()
                                        .persistentVolumeClaim()
                                        .uid()))
                        .isPresent()) {
            return Optional.of(
                    pvc + " is not replaced, since it is neither the one that was saved nor one of the target's");
        }
        return volume.needsTrial() && volume.bindsLate() && volume.trialNode().isEmpty()
                ? Optional.of(
                        pvc
                                + " is not replaced, since no trial of its snapshot can be bound: its storage class waits for a pod, and it names no node. Use another volumeRestorePolicy")
                : Optional.empty();
    }

    /** A second VM would write to the source's own disk, or take over its DataVolume. */
    private static Stream<String> sharedDisks(RestoreObservation seen) {
        VmManifest saved = seen.savedVm();
        Set<String> restored = seen.volumes().stream()
                .flatMap(volume -> volume.backup().stream())
                .map(VolumeBackup::pvcName)
                .collect(Collectors.toSet());
        return Stream.concat(
                        saved.pvcUses().stream()
                                .filter(use -> use.isDirect() && use.access() == PvcUse.Access.WRITES)
                                .map(PvcUse::pvcName),
                        saved.dataVolumeTemplates().stream().map(DataVolumeManifest::name))
                .filter(pvc -> !restored.contains(pvc)
                        && !saved.name().equals(seen.targetKey().name()))
                .map(pvc -> "The snapshot lacks PVC " + pvc + ", so the new VM would share it with VM " + saved.name());
    }

    private static Stream<String> lostRevisions(RestoreObservation seen) {
        return Stream.of(TypeRole.values())
                .filter(field -> !seen.revisions().containsKey(field))
                .flatMap(field -> seen
                        .savedVm()
                        .revisionName(field)
                        .map(name -> "ControllerRevision " + name + ", which holds the saved " + field + ", is gone")
                        .stream());
    }

    private static Optional<String> foreignState(RestoreObservation seen) {
        return seen.statePvcs().stream()
                .filter(pvc -> seen.target().isEmpty()
                        && seen.stateVolume().isPresent()
                        && !seen.restore().hasMarked(pvc.metadata()))
                .findFirst()
                .map(pvc -> "PVC " + pvc.name() + " already holds TPM or EFI state under the new VM's name");
    }

    private static Optional<String> patches(RestoreObservation seen) {
        try {
            VmManifest unused = RestoredVm.of(seen);
            return Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.of("spec.patches do not apply: " + e.getMessage());
        }
    }
}
