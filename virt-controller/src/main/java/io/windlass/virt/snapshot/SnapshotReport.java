package io.windlass.virt.snapshot;

import io.windlass.controller.Blocked;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.core.VirtConditions;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.snapshot.FreezeState;
import io.windlass.kubevirt.snapshot.SnapshotError;
import io.windlass.kubevirt.snapshot.SnapshotMarks;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import io.windlass.kubevirt.snapshot.VmSnapshotContent;
import io.windlass.kubevirt.snapshot.VmVolume;
import io.windlass.kubevirt.snapshot.VolumeBackup;
import io.windlass.resource.Conditions;
import io.windlass.virt.status.KnownPhrases;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Works out a snapshot's status. */
final class SnapshotReport {
    private SnapshotReport() {}

    static VmSnapshot.Status of(SnapshotObservation seen, Optional<String> newFailure, Optional<Blocked> blocked) {
        VmSnapshot snapshot = seen.snapshot();
        VmSnapshot.Status stored = snapshot.status();
        if (snapshot.hasFailed()) {
            return stored;
        }
        Optional<VmSnapshotContent> taken = seen.content().filter(VmSnapshotContent::isTaken);
        boolean succeeded = snapshot.hasSucceeded() || taken.isPresent();
        boolean ready = taken.filter(VmSnapshotContent::isReady).isPresent();
        Optional<String> error = newFailure.or(() -> succeeded
                ? contentError(seen)
                : blocked.map(Blocked::message).or(() -> ContentReport.storageError(seen.volumeSnapshots())));
        List<Indication> indications = indications(seen);
        return new VmSnapshot.Status(
                newFailure.isPresent()
                        ? VmSnapshot.FAILED
                        : succeeded
                                ? VmSnapshot.SUCCEEDED
                                : snapshot.metadata().isDeleting() ? VmSnapshot.DELETING : VmSnapshot.IN_PROGRESS,
                seen.content()
                        .map(VmSnapshotContent::vm)
                        .or(() -> seen.vm().filter(vm -> !succeeded))
                        .map(vm -> vm.metadata().uid())
                        .orElse(stored.sourceUID()),
                seen.content().isPresent() ? snapshot.contentName() : stored.virtualMachineSnapshotContentName(),
                taken.map(content -> content.status().creationTime()).orElse(stored.creationTime()),
                ready,
                SnapshotError.after(stored.error(), error, seen.now()),
                newFailure
                        .map(why -> Progress.failed(stored.conditions(), why, seen.now()))
                        .orElseGet(() -> conditions(seen, succeeded, ready, blocked)),
                indications.stream().map(Indication::toString).toList(),
                indications.stream().map(Indication::explained).toList(),
                stored.snapshotVolumes() != null
                        ? stored.snapshotVolumes()
                        : seen.content().map(content -> volumes(content, seen)).orElse(null));
    }

    private static Optional<String> contentError(SnapshotObservation seen) {
        return seen.content().isEmpty()
                ? Optional.of("VirtualMachineSnapshotContent " + seen.snapshot().contentName() + " does not exist")
                : seen.content().map(content -> content.status().error()).map(SnapshotError::message);
    }

    private static List<VirtCondition> conditions(
            SnapshotObservation seen, boolean succeeded, boolean ready, Optional<Blocked> blocked) {
        VirtCondition progressing = blocked.map(found ->
                        VirtCondition.of(Progress.PROGRESSING, false, shownReason(found, seen), found.message()))
                .orElse(VirtCondition.of(
                        Progress.PROGRESSING,
                        !succeeded,
                        succeeded ? "Operation complete" : KnownPhrases.SNAPSHOT_UNDER_WAY,
                        ""));
        List<VirtCondition> conditions = Conditions.set(seen.snapshot().status().conditions(), progressing, seen.now());
        return Conditions.set(
                conditions,
                VirtCondition.of(VirtConditions.READY, ready, ready ? "Ready" : "Not ready", ""),
                seen.now());
    }

    /** This condition's reasons are prose upstream. An event keeps the one-word reason. */
    static String shownReason(Blocked blocked, SnapshotObservation seen) {
        return switch (blocked.reason()) {
            case SnapshotPlan.NO_SOURCE -> KnownPhrases.NO_SNAPSHOT_SOURCE;
            case Freezer.FREEZE_FAILED -> KnownPhrases.SNAPSHOT_IN_ERROR;
            case SnapshotPlan.VOLUME_NOT_READY ->
                seen.disks().stream()
                                .allMatch(
                                        disk -> disk.pvc().filter(Pvc::isBound).isPresent())
                        ? blocked.reason()
                        : KnownPhrases.unboundSnapshotSource(seen.vmKey());
            default -> blocked.reason();
        };
    }

    /** They add up while the disks are being cut, and then stay as they are. */
    private static List<Indication> indications(SnapshotObservation seen) {
        Set<Indication> found = EnumSet.noneOf(Indication.class);
        Stream.of(Indication.values())
                .filter(each -> seen.snapshot().status().indications().contains(each.toString()))
                .forEach(found::add);
        VmSnapshotContent content = seen.content().orElse(null);
        if (content == null || seen.snapshot().hasSucceeded()) {
            return List.copyOf(found);
        }
        if (seen.holdsLock() && seen.vmi().filter(vmi -> !vmi.isFinal()).isPresent()) {
            FreezeState guest = seen.guest().orElseThrow();
            found.add(Indication.ONLINE);
            if (!seen.volumeSnapshots().isEmpty() || content.isTaken()) {
                found.add(wayOfCutting(content, guest, found));
            }
        }
        if (content.frozenUntil()
                .filter(until -> seen.volumeSnapshots().stream()
                        .flatMap(each -> each.cutAt().stream())
                        .anyMatch(cut -> !cut.isBefore(until.truncatedTo(ChronoUnit.SECONDS))))
                .isPresent()) {
            found.add(Indication.QUIESCE_TIMEOUT);
        }
        if (!content.missingDisks().isEmpty() || lacksState(content, seen)) {
            found.add(Indication.PARTIAL);
        }
        return List.copyOf(found);
    }

    /** An agent that connects after the disks were asked for has frozen nothing, so the first answer stands. */
    private static Indication wayOfCutting(VmSnapshotContent content, FreezeState guest, Set<Indication> earlier) {
        if (content.frozenUntil().isPresent() || (content.backups().isEmpty() && guest.isReachable())) {
            return Indication.GUEST_AGENT;
        }
        return Stream.of(Indication.PAUSED, Indication.NO_GUEST_AGENT, Indication.GUEST_AGENT)
                .filter(earlier::contains)
                .findFirst()
                .orElse(guest.isPaused() ? Indication.PAUSED : Indication.NO_GUEST_AGENT);
    }

    private static boolean lacksState(VmSnapshotContent content, SnapshotObservation seen) {
        String state = SnapshotMarks.stateVolumeName(content.vm().name());
        return content.stateBackup().isEmpty()
                && seen.disks().stream().anyMatch(disk -> disk.volumeName().equals(state));
    }

    private static VmSnapshot.Volumes volumes(VmSnapshotContent content, SnapshotObservation seen) {
        List<String> included =
                content.backups().stream().map(VolumeBackup::volumeName).toList();
        return new VmSnapshot.Volumes(
                included,
                Stream.concat(
                                content.vm().volumes().stream().map(VmVolume::name),
                                seen.disks().stream().map(VmDisk::volumeName))
                        .distinct()
                        .filter(name -> !included.contains(name))
                        .toList());
    }
}
