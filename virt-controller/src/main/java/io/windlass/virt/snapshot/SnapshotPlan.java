package io.windlass.virt.snapshot;

import io.windlass.controller.Blocked;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.core.VirtConditions;
import io.windlass.kubevirt.instancetype.TypeRole;
import io.windlass.kubevirt.snapshot.FreezeState;
import io.windlass.kubevirt.snapshot.SnapshotMarks;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import io.windlass.kubevirt.snapshot.VmSnapshotContent;
import io.windlass.resource.Conditions;
import io.windlass.virt.status.KnownPhrases;
import java.util.Optional;
import java.util.stream.Stream;

/** Decides a snapshot's next step. */
final class SnapshotPlan {
    static final String NO_SOURCE = "SourceDoesNotExist";
    static final String VOLUME_NOT_READY = "VolumeNotReady";

    private SnapshotPlan() {}

    static SnapshotAction next(SnapshotObservation seen) {
        VmSnapshot snapshot = seen.snapshot();
        if (snapshot.metadata().isDeleting() || snapshot.hasFailed()) {
            return dismantle(seen);
        }
        if (snapshot.hasSucceeded()
                || seen.content().filter(VmSnapshotContent::isTaken).isPresent()) {
            return seen.holdsLock() ? new SnapshotAction.Unlock() : new SnapshotAction.Rest();
        }
        if (seen.content().isPresent() && ContentReport.isCut(seen.content().get(), seen.volumeSnapshots())) {
            return new SnapshotAction.Finish();
        }
        // Releases that took no snapshots refused them with this condition. Taken now, it would not be of the day it
        // names.
        Optional<String> refused = Conditions.find(snapshot.status().conditions(), VirtConditions.FAILURE)
                .map(VirtCondition::message);
        Optional<String> failure =
                refused.or(seen::mistake).or(() -> replayed(seen)).or(() -> overdue(seen));
        if (failure.isPresent()) {
            return new SnapshotAction.Fail(failure.get());
        }
        Optional<Blocked> obstacle = obstacle(seen);
        if (obstacle.isPresent()) {
            return new SnapshotAction.Wait(obstacle.get());
        }
        if (!seen.holdsLock()
                || !seen.vm().orElseThrow().metadata().finalizers().contains(SnapshotMarks.SOURCE_FINALIZER)) {
            return new SnapshotAction.Lock();
        }
        if (seen.content().isEmpty()) {
            return new SnapshotAction.SaveContent();
        }
        if (!seen.uncut().isEmpty()) {
            return new SnapshotAction.Cut();
        }
        // The launcher's own timer does not survive a migration.
        boolean overstays = seen.guest().filter(FreezeState::isFrozen).isPresent()
                && seen.content()
                        .get()
                        .frozenUntil()
                        .filter(until -> !until.isAfter(seen.now()))
                        .isPresent();
        return overstays ? new SnapshotAction.Thaw() : new SnapshotAction.Rest();
    }

    /** The thaw comes first, since the lock is what tells a restarted controller that one may be owed. */
    private static SnapshotAction dismantle(SnapshotObservation seen) {
        if (seen.holdsLock()) {
            return new SnapshotAction.Unlock();
        }
        if (!seen.dependents().isEmpty()) {
            return new SnapshotAction.Wait(Blocked.of(
                    "SnapshotInUse",
                    "The snapshot is kept until its data has been read by " + String.join(", ", seen.dependents())));
        }
        Optional<VmSnapshotContent> doomed = seen.content()
                .filter(content ->
                        seen.snapshot().hasFailed() || !(seen.snapshot().spec().retainsContent() && content.isReady()))
                .filter(content -> !content.metadata().isDeleting()
                        || content.metadata().finalizers().contains(SnapshotMarks.CONTENT_FINALIZER));
        if (doomed.isPresent()) {
            return new SnapshotAction.DeleteContent(doomed.get());
        }
        return seen.snapshot().metadata().isDeleting() ? new SnapshotAction.Release() : new SnapshotAction.Rest();
    }

    private static Optional<String> replayed(SnapshotObservation seen) {
        return SnapshotMarks.isFromBackup(seen.snapshot().metadata())
                        && seen.content().isEmpty()
                ? Optional.of(
                        "Velero brought this snapshot back without its status. Taking it again would save today's data under the old name")
                : Optional.empty();
    }

    private static Optional<String> overdue(SnapshotObservation seen) {
        String cause = seen.snapshot().trouble();
        return seen.deadline()
                .filter(deadline -> !deadline.isAfter(seen.now()))
                .map(deadline -> KnownPhrases.SNAPSHOT_OVERDUE + (cause.isEmpty() ? "" : ": " + cause));
    }

    private static Optional<Blocked> obstacle(SnapshotObservation seen) {
        String source = "VM " + seen.vmKey().name();
        VmManifest vm = seen.vm().orElse(null);
        if (vm == null
                || (vm.metadata().isDeleting()
                        && !vm.metadata().finalizers().contains(SnapshotMarks.SOURCE_FINALIZER))) {
            return Optional.of(Blocked.of(NO_SOURCE, source + " does not exist, or is being deleted"));
        }
        if (!seen.holdsLock() && !vm.snapshotInProgress().isEmpty()) {
            return busy("snapshot " + vm.snapshotInProgress() + " of " + source);
        }
        if (!vm.restoreInProgress().isEmpty()) {
            return busy("restore " + vm.restoreInProgress() + " of " + source);
        }
        if (seen.content().isPresent()) {
            return Optional.empty();
        }
        if (vm.isMovingVolumes() || seen.awaitsVolumeMigration()) {
            return busy("the volume migration of " + source);
        }
        return unfitDisk(seen)
                .or(() -> unsavable(seen))
                .or(() -> missingRevision(seen))
                .map(Blocked::retried);
    }

    private static Optional<Blocked> busy(String what) {
        return Optional.of(Blocked.of("SourceBusy", "Waiting for " + what + " to end"));
    }

    private static Optional<Blocked> unfitDisk(SnapshotObservation seen) {
        return seen.disks().stream()
                .flatMap(disk -> disk.unfit().stream())
                .findFirst()
                .map(why -> Blocked.of(VOLUME_NOT_READY, why));
    }

    /** Some disks may be left out, but not all of them, and none for want of a default class. */
    private static Optional<Blocked> unsavable(SnapshotObservation seen) {
        boolean ambiguous = seen.classes().values().stream()
                .anyMatch(classes -> classes.candidates().size() > 1);
        return ambiguous || (!seen.disks().isEmpty() && seen.savableDisks().isEmpty())
                ? Optional.of(Blocked.of("NoVolumeSnapshotClass", String.join(". ", seen.omissions())))
                : Optional.empty();
    }

    private static Optional<Blocked> missingRevision(SnapshotObservation seen) {
        VmManifest saved = seen.vmToSave();
        return Stream.of(TypeRole.values())
                .filter(field -> saved.has(field)
                        && saved.revisionName(field)
                                .filter(seen.revisions()::containsKey)
                                .isEmpty())
                .findFirst()
                .map(field ->
                        Blocked.of("RevisionNotFound", "Waiting for the ControllerRevision of the VM's " + field));
    }
}
