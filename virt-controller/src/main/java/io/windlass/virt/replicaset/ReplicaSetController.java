package io.windlass.virt.replicaset;

import io.windlass.controller.Blocked;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.kubevirt.core.VirtAnnotations;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.core.VirtConditions;
import io.windlass.kubevirt.core.VirtReasons;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiReplicaSet;
import io.windlass.resource.Conditions;
import io.windlass.resource.Kind;
import io.windlass.resource.Selector;
import io.windlass.virt.status.Owners;
import io.windlass.virt.support.VirtSupport;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Scales replica sets. */
public final class ReplicaSetController {
    private static final Kind<VirtualMachineInstance> VMI = VirtualMachineInstance.KIND;

    /** Each pass reads every replica, and writes the status if one more has become ready. */
    private static final Duration BATCH_PERIOD = Duration.ofMillis(250);

    private ReplicaSetController() {}

    /** Adds the controller to a manager. */
    public static void register(Manager manager, int workers) {
        manager.controller(VmiReplicaSet.KIND)
                .named("virtualmachinereplicaset-controller")
                .workers(workers)
                .batchesChanges(BATCH_PERIOD)
                .adopts(VMI, set -> Selector.of(set.spec().selector()))
                .wakesOnlyFor(VMI, Replicas::relevantPart)
                .whenDeleting(ReplicaSetController::reconcile)
                .reconcile(ReplicaSetController::reconcile);
    }

    private static Result reconcile(VmiReplicaSet set, Context<VmiReplicaSet> context) {
        Optional<Blocked> mistake = ReplicaSetReport.mistakeIn(set.spec());
        if (mistake.isPresent()) {
            report(set, set.status().labelSelector(), mistake, context);
            return Result.waiting();
        }
        Selector selector = Selector.of(set.spec().selector());
        Replicas replicas = Replicas.of(context.claim(VMI, selector));
        Optional<Blocked> refusal = VirtSupport.refusalOf(VirtSupport.REPLICA_SET, set);
        Scaling scaling = Scaling.decide(set, replicas, refusal.isEmpty());
        if (scaling.creations() > 0 && !Owners.isUnchangedOnServer(VmiReplicaSet.KIND, set.metadata(), context)) {
            return Result.retry();
        }

        // Names are chosen first, so that a replacement never takes the name of the VMI that it replaces.
        List<String> names = namesToCreate(set, scaling.creations(), context);
        Optional<Blocked> failedDelete = Blocked.attempt(
                VirtReasons.FAILED_DELETE, () -> context.inBatches(scaling.deletions(), vmi -> delete(vmi, context)));
        Optional<Blocked> failedCreate = Blocked.attempt(
                VirtReasons.FAILED_CREATE, () -> context.inBatches(names, name -> create(set, name, context)));

        Optional<Blocked> problem = failedCreate.or(() -> failedDelete).or(() -> refusal);
        report(set, selector.toString(), problem, context);
        Result next = scaling.unfinished() ? Result.after(Duration.ZERO) : Result.done();
        return problem.filter(Blocked::needsRetry).map(Blocked::conclude).orElse(next);
    }

    /**
     * Counts again after naming, because the cache moves during a pass. A replica that arrived since the first count,
     * such as one whose create timed out, holds its slot, and the next slot would be one too many.
     */
    private static List<String> namesToCreate(VmiReplicaSet set, int count, Context<VmiReplicaSet> context) {
        if (count == 0) {
            return List.of();
        }
        List<String> free = freeNames(set, count, context);
        long missing = Replicas.of(context.owned(VMI)).shortOf(set.spec().replicas());
        return free.stream().limit(missing).toList();
    }

    /**
     * Returns the names of the lowest slots that no VMI holds, not even one that is terminating or was released.
     * Any leader picks the same, so the server refuses a replica that has already been made.
     */
    private static List<String> freeNames(VmiReplicaSet set, int count, Context<VmiReplicaSet> context) {
        String given = set.spec().template().namePrefix();
        String prefix = given.isEmpty() ? set.metadata().name() : given;
        return IntStream.iterate(0, slot -> slot + 1)
                .mapToObj(slot -> context.childName(prefix, Integer.toString(slot)))
                .filter(name ->
                        context.get(VMI.raw(), context.key().sibling(name)).isEmpty())
                .limit(count)
                .toList();
    }

    private static void create(VmiReplicaSet set, String name, Context<VmiReplicaSet> context) {
        context.create(VMI, set.spec().template().vmiNamed(name));
        context.record(Event.normal(VirtReasons.SUCCESSFUL_CREATE, "Created VMI " + name));
    }

    private static void delete(VirtualMachineInstance vmi, Context<VmiReplicaSet> context) {
        if (context.delete(VMI, vmi)) {
            context.record(Event.normal(
                    VirtReasons.SUCCESSFUL_DELETE,
                    "Deleted VMI " + vmi.metadata().name()));
        }
    }

    private static void report(
            VmiReplicaSet set, String selector, Optional<Blocked> problem, Context<VmiReplicaSet> context) {
        List<VirtCondition> stored = set.status().conditions();
        problem.ifPresent(found -> found.announce(context, stored));
        VmiReplicaSet.Status status = ReplicaSetReport.of(set, Replicas.of(context.owned(VMI)), problem, context.now());
        context.update(current -> new VmiReplicaSet(
                VirtAnnotations.withObservedVersions(current.metadata()),
                current.spec(),
                status.withLabelSelector(selector)));
        if (set.spec().paused() != Conditions.isTrue(stored, VirtConditions.REPLICA_PAUSED)) {
            context.record(
                    set.spec().paused()
                            ? Event.normal(VirtReasons.SUCCESSFUL_PAUSED, "Paused")
                            : Event.normal(VirtReasons.SUCCESSFUL_RESUMED, "Resumed"));
        }
    }
}
