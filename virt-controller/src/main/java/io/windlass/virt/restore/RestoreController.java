package io.windlass.virt.restore;

import io.windlass.cache.Index;
import io.windlass.controller.Blocked;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.csi.VolumeSnapshot;
import io.windlass.kubevirt.k8s.ControllerRevision;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.snapshot.SnapshotMarks;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmRestore;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import io.windlass.kubevirt.snapshot.VmSnapshotContent;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.snapshot.Progress;
import io.windlass.virt.snapshot.VirtApi;
import io.windlass.virt.snapshot.VmDisk;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Carries out VirtualMachineRestores. */
public final class RestoreController {
    private static final Index<VmManifest> LOCKED = Index.by(
            VmManifest.KIND,
            "by-restore-lock",
            vm -> lockHolder(vm).map(ObjectKey::toString).orElse(""));

    private final VirtApi api;

    private RestoreController(VirtApi api) {
        this.api = api;
    }

    /** Adds the controller to a manager. */
    public static void register(Manager manager, VirtApi api, int workers) {
        RestoreController restores = new RestoreController(api);
        Function<VmRestore, List<String>> target = restore -> restore.isComplete()
                ? List.of()
                : List.of(restore.spec().target().name());
        Function<VmRestore, List<String>> disks = restore -> restore.isComplete()
                ? List.of()
                : restore.status().restores().stream()
                        .map(VmRestore.RestoredVolume::persistentVolumeClaim)
                        .toList();
        VmDisk.declare(manager.controller(VmRestore.KIND))
                .workers(workers)
                .references(VmManifest.KIND, target)
                .references(VirtualMachineInstance.KIND, target)
                .index(LOCKED)
                .watches(
                        VmManifest.KIND, (vm, caches) -> lockHolder(vm).stream().toList())
                .references(VmSnapshot.KIND, restore -> List.of(restore.spec().snapshotName()))
                .reads(VmSnapshotContent.KIND)
                .references(Pvc.KIND, disks)
                .references(DataVolume.KIND, disks)
                .watches(
                        Pvc.KIND,
                        (pvc, caches) -> pvc
                                .metadata()
                                .controller()
                                .filter(owner -> owner.is(VmRestore.KIND))
                                .map(owner -> pvc.key().sibling(owner.name()))
                                .stream()
                                .toList())
                .optional(VolumeSnapshot.KIND)
                .lazy(VolumeSnapshot.KIND)
                .reads(Kinds.STORAGE_CLASS)
                .reads(ControllerRevision.KIND)
                .whenDeleting(restores::reconcile)
                .whenGone(RestoreController::unlockAfter)
                .reconcile(restores::reconcile);
    }

    private static Optional<ObjectKey> lockHolder(VmManifest vm) {
        return Optional.of(vm.restoreInProgress())
                .filter(name -> !name.isEmpty())
                .map(vm.metadata().key()::sibling);
    }

    private Result reconcile(VmRestore restore, Context<VmRestore> context) {
        if (!restore.metadata().isDeleting() && !restore.isComplete()) {
            context.updateMetadata(
                    VmRestore.KIND, restore, metadata -> metadata.withFinalizer(SnapshotMarks.RESTORE_FINALIZER));
        }
        RestoreObservation seen = RestoreObservation.of(restore, context);
        RestoreAction action = RestorePlan.next(seen);
        List<VirtCondition> told = restore.status().conditions();
        Optional<Blocked> blocked = Blocked.attempt(RestoreAction.ERROR, () -> action.apply(seen, context, api))
                .map(found -> Progress.steady(found, told));
        blocked.ifPresent(found -> found.announce(context, told));
        if (context.get(VmRestore.KIND, context.key())
                .filter(stored ->
                        stored.metadata().uid().equals(restore.metadata().uid()))
                .isPresent()) {
            context.setStatus(
                    blocked.map(found -> RestoreReport.blocked(seen, found)).orElseGet(() -> action.status(seen)));
        }
        if (blocked.isEmpty()) {
            return action.result();
        }
        if (blocked.get().reason().equals(RestoreAction.INVALID_VM)) {
            return Result.after(Duration.ZERO);
        }
        Duration grace = Duration.between(
                seen.now(), restore.metadata().creationTimestamp().plus(RestorePlan.GRACE_PERIOD));
        return blocked.get().needsRetry() || grace.compareTo(Duration.ZERO) <= 0
                ? blocked.get().conclude()
                : Result.after(grace);
    }

    /** A lock outlives its restore if somebody removes the finalizer, or a write of it lands late. */
    private static Result unlockAfter(ObjectKey key, Context<ObjectKey> context) {
        for (VmManifest vm : context.byIndex(LOCKED, key.toString())) {
            if (context.client().get(VmRestore.KIND, key).isPresent()) {
                return Result.retry();
            }
            context.update(VmManifest.KIND, vm, stored -> stored.withRestoreInProgress(""));
        }
        return Result.done();
    }
}
