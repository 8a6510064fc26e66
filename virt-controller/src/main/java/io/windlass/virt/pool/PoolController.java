package io.windlass.virt.pool;

import io.windlass.controller.Blocked;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.k8s.ControllerRevision;
import io.windlass.kubevirt.pool.PoolMember;
import io.windlass.kubevirt.pool.VmPool;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.snapshot.Progress;
import io.windlass.virt.snapshot.VmDisk;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Keeps the VMs of each VirtualMachinePool. */
public final class PoolController {
    /** Each pass reads every member, and each member changes a dozen times as it starts. */
    private static final Duration BATCH_PERIOD = Duration.ofMillis(500);

    private PoolController() {}

    /** Adds the controller to a manager. */
    public static void register(Manager manager, int workers) {
        VmDisk.declare(manager.controller(VmPool.KIND))
                .workers(workers)
                .batchesChanges(BATCH_PERIOD)
                .owns(PoolMember.KIND)
                .owns(ControllerRevision.KIND)
                .index(PoolObservation.BY_POOL)
                .watches(
                        PoolMember.KIND,
                        (vm, caches) -> PoolObservation.poolOf(vm).stream().toList())
                .watches(
                        VirtualMachineInstance.KIND,
                        (vmi, caches) ->
                                caches
                                        .get(PoolMember.KIND, vmi.metadata().key())
                                        .flatMap(PoolObservation::poolOf)
                                        .stream()
                                        .toList())
                .finalizer(VmPool.FINALIZER, (pool, context) -> releaseAll(context))
                .whenGone(PoolController::releaseAfter)
                .reconcile(PoolController::reconcile);
    }

    private static Result reconcile(VmPool pool, Context<VmPool> context) {
        PoolObservation seen = PoolObservation.of(pool, context);
        List<PoolAction> actions = PoolPlan.of(seen);
        List<VirtCondition> told = pool.status().conditions();
        Optional<Blocked> blocked = Optional.empty();
        for (PoolAction action : actions) {
            Optional<Blocked> outcome = Blocked.attempt(action.failure(), () -> action.apply(seen, context));
            blocked = blocked.or(() -> outcome).map(found -> Progress.steady(found, told));
        }
        blocked.ifPresent(found -> found.announce(context, told));
        PoolObservation after = actions.isEmpty() ? seen : PoolObservation.of(pool, context);
        context.setStatus(PoolReport.of(after, blocked));
        if (blocked.isPresent()
                && (blocked.get().needsRetry() || PoolPlan.mistake(pool.spec()).isPresent())) {
            return blocked.get().conclude();
        }
        return blocked.isEmpty() && !actions.isEmpty()
                ? Result.after(Duration.ZERO)
                : Autohealer.nextDue(after)
                        .map(due -> Result.after(Duration.between(after.now(), due)))
                        .orElse(Result.done());
    }

    /** A VM's create may land after its pool has gone. The pool cache may lag too, so the server is asked. */
    private static Result releaseAfter(ObjectKey key, Context<ObjectKey> context) {
        boolean holdsAny = context.byIndex(PoolObservation.BY_POOL, key.toString()).stream()
                .anyMatch(vm -> vm.metadata().finalizers().contains(VmPool.FINALIZER));
        return holdsAny && context.client().get(VmPool.KIND, key).isEmpty() ? releaseAll(context) : Result.done();
    }

    /** The garbage collector then deletes the VMs with their disks, or orphans them, as the pool's deletion asks. */
    private static Result releaseAll(Context<?> context) {
        context.inBatches(
                context.byIndex(PoolObservation.BY_POOL, context.key().toString()),
                vm -> PoolAction.dropFinalizer(vm, context));
        return Result.done();
    }
}
