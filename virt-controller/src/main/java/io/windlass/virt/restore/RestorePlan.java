package io.windlass.virt.restore;

import io.windlass.controller.Blocked;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmRestore;
import io.windlass.time.Durations;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Decides a restore's next step. New disks are made beside the old ones, one write switches the VM, and only then do
 * the old ones go. A restore that fails or is deleted is undone until it is committed, and is finished after that.
 */
final class RestorePlan {
    static final Duration GRACE_PERIOD = Duration.ofMinutes(5);

    private RestorePlan() {}

    static RestoreAction next(RestoreObservation seen) {
        VmRestore restore = seen.restore();
        boolean failed = restore.failure().isPresent();
        if (restore.isComplete()) {
            return seen.holdsLock() ? new RestoreAction.Unlock() : end(seen);
        }
        if (seen.hasSwitched()) {
            return seen.holdsLock() || !(failed || restore.metadata().isDeleting()) ? new Completion() : end(seen);
        }
        if (failed || (restore.metadata().isDeleting() && !mustFinish(seen))) {
            return undo(seen);
        }
        Optional<String> objection = Objections.toRequest(seen);
        if (objection.isPresent()) {
            return new RestoreAction.Fail(objection.get());
        }
        Optional<Blocked> snapshotObstacle = snapshotObstacle(seen);
        if (snapshotObstacle.isPresent()) {
            return new RestoreAction.Wait(snapshotObstacle.get());
        }
        objection = Objections.toTarget(seen);
        if (objection.isPresent()) {
            return new RestoreAction.RefuseTarget(objection.get());
        }
        objection = seen.isCommitted() ? Optional.empty() : Objections.toContent(seen);
        if (objection.isPresent()) {
            return new RestoreAction.Fail(objection.get());
        }
        if (!seen.hasBegun() && !seen.volumes().isEmpty()) {
            return new RestoreAction.Begin();
        }
        return lock(seen)
                .or(() -> clearNames(seen))
                .or(() -> providePvcs(seen))
                .or(() -> provideDataVolumes(seen))
                .orElseGet(() -> switchOver(seen));
    }

    private static RestoreAction end(RestoreObservation seen) {
        return seen.restore().metadata().isDeleting() ? new RestoreAction.Release() : new RestoreAction.Rest();
    }

    /** Returns whether a VM has lost old disks to this restore, and can still get the new ones. */
    private static boolean mustFinish(RestoreObservation seen) {
        return seen.isCommitted()
                && seen.target().filter(vm -> !vm.metadata().isDeleting()).isPresent()
                && seen.content().isPresent()
                && seen.volumes().stream()
                        .allMatch(volume -> volume.restored().isPresent()
                                || volume.usableSource().isPresent());
    }

    /** The unlock comes first: it changes the VM's resourceVersion, so a switch that timed out can no longer land. */
    private static RestoreAction undo(RestoreObservation seen) {
        if (seen.holdsLock() && !seen.hasStoredCommit() && seen.isCommitted()) {
            return new RestoreAction.Commit();
        }
        if (seen.holdsLock()) {
            return new RestoreAction.Unlock();
        }
        List<RestoreVolume> surplus = seen.volumes().stream()
                .filter(volume -> !seen.isCommitted() && volume.users().isEmpty())
                .filter(volume -> volume.restored()
                        .filter(pvc -> !pvc.metadata().isDeleting())
                        .isPresent())
                .toList();
        boolean hasTrials = seen.volumes().stream()
                .flatMap(volume -> volume.trial().stream())
                .anyMatch(trial -> !trial.metadata().isDeleting());
        if (!surplus.isEmpty() || hasTrials) {
            return new VolumeAction.Discard(surplus);
        }
        return seen.pvcMayLandFor()
                .filter(left -> seen.restore().metadata().isDeleting() && !seen.isCommitted())
                .<RestoreAction>map(RestoreAction.AwaitLatePvc::new)
                .orElseGet(() -> end(seen));
    }

    private static Optional<Blocked> snapshotObstacle(RestoreObservation seen) {
        boolean usable = seen.content().isPresent()
                && (seen.hasBegun()
                        || seen.snapshot()
                                .filter(snapshot -> snapshot.isReady()
                                        && !snapshot.metadata().isDeleting())
                                .isPresent());
        String state = seen.snapshot()
                .map(snapshot -> snapshot.metadata().isDeleting() ? "is being deleted" : "is not ready")
                .orElse("does not exist");
        Blocked waiting = Blocked.of(
                "SnapshotNotReady", "Snapshot " + seen.restore().spec().snapshotName() + " " + state);
        // A content that reaches its cache after its snapshot wakes nothing.
        return usable
                ? Optional.empty()
                : Optional.of(seen.snapshot().isPresent() && seen.content().isEmpty() ? waiting.retried() : waiting);
    }

    private static Optional<RestoreAction> lock(RestoreObservation seen) {
        VmManifest target = seen.target().orElse(null);
        if (target == null) {
            return Optional.empty();
        }
        if (seen.vmi().isPresent()) {
            // virt-api lets nobody stop a locked VM by its run strategy.
            return Optional.of(seen.holdsLock() && !seen.isCommitted() ? new RestoreAction.Unlock() : awaitStop(seen));
        }
        if (seen.holdsLock()) {
            return Optional.empty();
        }
        String holder = target.snapshotInProgress().isEmpty()
                ? "restore " + target.restoreInProgress()
                : "snapshot " + target.snapshotInProgress();
        return Optional.of(
                target.snapshotInProgress().isEmpty()
                                && target.restoreInProgress().isEmpty()
                        ? new RestoreAction.Lock()
                        : new RestoreAction.Wait(Blocked.of(
                                "TargetBusy", "Waiting for " + holder + " of VM " + target.name() + " to end")));
    }

    private static RestoreAction awaitStop(RestoreObservation seen) {
        String policy = seen.restore().spec().targetReadinessPolicy();
        String vm = "VM " + seen.targetKey().name();
        boolean graceIsOver = !seen.restore()
                .metadata()
                .creationTimestamp()
                .plus(GRACE_PERIOD)
                .isAfter(seen.now());
        if (!seen.isCommitted()
                && (policy.equals(VmRestore.Spec.FAIL_IMMEDIATE)
                        || (policy.equals(VmRestore.Spec.WAIT_GRACE_PERIOD) && graceIsOver))) {
            return new RestoreAction.Fail(vm + " must be stopped before it is restored");
        }
        String limit = policy.equals(VmRestore.Spec.WAIT_GRACE_PERIOD)
                ? ". The restore fails " + Durations.format(GRACE_PERIOD) + " after its creation"
                : "";
        Blocked waiting = Blocked.of("RestoreTargetNotReady", "Waiting for " + vm + " to stop" + limit);
        return policy.equals(VmRestore.Spec.STOP_TARGET)
                        && !seen.vmi().orElseThrow().metadata().isDeleting()
                ? new RestoreAction.StopTarget(waiting)
                : new RestoreAction.Wait(waiting);
    }

    /** No disk is deleted until every disk's snapshot has been restored once, on trial. */
    private static Optional<RestoreAction> clearNames(RestoreObservation seen) {
        List<RestoreVolume> inPlace = those(seen, RestoreVolume::isInPlace);
        if (inPlace.isEmpty()) {
            return Optional.empty();
        }
        List<RestoreVolume> untried =
                those(seen, volume -> volume.needsTrial() && volume.trial().isEmpty());
        if (!untried.isEmpty()) {
            return Optional.of(new VolumeAction.CreateTrials(untried));
        }
        if (inPlace.stream()
                .anyMatch(volume -> volume.needsTrial()
                        && volume.trial().filter(Pvc::isBound).isEmpty())) {
            return Optional.of(new RestoreAction.Await("Waiting for trial PVCs"));
        }
        if (!seen.hasStoredCommit()) {
            return providePvcs(those(seen, volume -> !volume.isInPlace()))
                    .or(() -> Optional.of(new RestoreAction.Commit()));
        }
        List<RestoreVolume> occupied = inPlace.stream()
                .filter(volume -> volume.occupant()
                        .filter(old -> !old.metadata().isDeleting())
                        .isPresent())
                .toList();
        return occupied.isEmpty() ? Optional.empty() : Optional.of(new VolumeAction.DeleteOld(occupied));
    }

    private static Optional<RestoreAction> providePvcs(RestoreObservation seen) {
        return providePvcs(seen.volumes());
    }

    private static Optional<RestoreAction> providePvcs(List<RestoreVolume> volumes) {
        List<RestoreVolume> absent =
                volumes.stream().filter(volume -> volume.pvc().isEmpty()).toList();
        if (!absent.isEmpty()) {
            return Optional.of(new VolumeAction.CreatePvcs(absent));
        }
        return volumes.stream()
                .filter(volume -> !volume.isProvisioned())
                .findFirst()
                .map(volume -> new RestoreAction.Await(
                        volume.restored().isPresent()
                                ? "Waiting for new PVCs"
                                : "Waiting for PVC " + volume.pvcName() + " to go"));
    }

    private static Optional<RestoreAction> provideDataVolumes(RestoreObservation seen) {
        List<RestoreVolume> templated =
                those(seen, volume -> seen.templateOf(volume).isPresent());
        List<RestoreVolume> absent = templated.stream()
                .filter(volume -> volume.dataVolume().isEmpty())
                .toList();
        if (!absent.isEmpty()) {
            return Optional.of(new VolumeAction.CreateDataVolumes(absent));
        }
        Set<DataVolume.Phase> usable = EnumSet.of(
                DataVolume.Phase.SUCCEEDED,
                DataVolume.Phase.WAIT_FOR_FIRST_CONSUMER,
                DataVolume.Phase.PENDING_POPULATION);
        // CDI may leave the DataVolume of a PVC that waits for its first consumer Pending.
        return templated.stream()
                .filter(volume -> volume.dataVolume()
                        .filter(made -> !made.metadata().isDeleting()
                                && (usable.contains(made.phase())
                                        || (volume.bindsLate() && made.phase() == DataVolume.Phase.PENDING)))
                        .isEmpty())
                .findFirst()
                .map(volume -> new RestoreAction.Await("Waiting for DataVolume " + volume.pvcName()));
    }

    private static RestoreAction switchOver(RestoreObservation seen) {
        List<String> outgoing = RestoredVm.outgoingDataVolumes(seen);
        if (!outgoing.equals(seen.restore().status().deletedDataVolumes())) {
            return new RestoreAction.NoteOutgoing(outgoing);
        }
        // Nothing can call back a create that has timed out, so its disks must not be discarded afterwards.
        return seen.target().isEmpty() && !seen.hasStoredCommit()
                ? new RestoreAction.Commit()
                : new RestoreAction.Switch();
    }

    private static List<RestoreVolume> those(RestoreObservation seen, Predicate<RestoreVolume> which) {
        return seen.volumes().stream().filter(which).toList();
    }
}
