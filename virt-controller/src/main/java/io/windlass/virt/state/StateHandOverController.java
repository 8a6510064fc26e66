package io.windlass.virt.state;

import io.windlass.cache.Index;
import io.windlass.client.ApiException;
import io.windlass.controller.Blocked;
import io.windlass.controller.Caches;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiMigration;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.launcher.draft.LauncherOptions;
import io.windlass.virt.pods.LauncherPod;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Promotes or deletes the target PVC of each migration that carried a guest's state. It goes by that PVC, since the
 * migration and the VMI may both be gone before the outcome is known.
 */
record StateHandOverController(RecoveryJobs jobs) {
    private static final Index<LauncherPod> BY_STATE_PVC = Index.by(
            LauncherPod.KIND,
            "state-pvc",
            pod -> pod.pvcAt(PersistentState.VOLUME)
                    .map(name -> pod.metadata().key().sibling(name).toString())
                    .orElse(""));

    static void register(Manager manager, LauncherOptions launcher) {
        manager.controller(Pvc.KIND)
                .named("persistent-state-controller")
                .workers(1)
                .index(StatePvcs.CURRENT)
                .index(StatePvcs.UNDECIDED)
                .index(BY_STATE_PVC)
                .index(VmiMigration.BY_VMI)
                .wakesOnlyFor(Pvc.KIND, pvc -> Optional.of(pvc).filter(StateHandOverController::isOfInterest))
                .ignoresNew(Pvc.KIND, pvc -> !isOfInterest(pvc))
                .watches(VirtualMachineInstance.KIND.raw(), (vmi, caches) -> targetsOf(ObjectKey.of(vmi), caches))
                .watches(VmiMigration.KIND, (migration, caches) -> targetsOf(migration.vmiKey(), caches))
                .watches(
                        LauncherPod.KIND,
                        (pod, caches) -> pod.metadata()
                                .controller()
                                .map(vmi -> targetsOf(pod.metadata().key().sibling(vmi.name()), caches))
                                .orElse(List.of()))
                .reconcile(new StateHandOverController(new RecoveryJobs(launcher.image()))::reconcile);
    }

    private static boolean isOfInterest(Pvc pvc) {
        return StatePvcs.vmiOfTarget(pvc).isPresent() || StatePvcs.isFirst(pvc);
    }

    /**
     * A create of the first PVC that timed out can land again after a migration has replaced that PVC. It is deleted
     * only while the guest runs on the replacement, which shows that it holds no state.
     */
    private static void discardIfLate(Pvc pvc, Context<?> context) {
        if (!StatePvcs.isFirst(pvc) || isInUse(pvc, context)) {
            return;
        }
        ObjectKey vmi =
                pvc.key().sibling(pvc.metadata().label(StatePvcs.STATE_FOR).orElseThrow());
        if (context.byIndex(StatePvcs.CURRENT, vmi.toString()).stream()
                .anyMatch(successor -> StatePvcs.cameAfter(pvc, successor) && isInUse(successor, context))) {
            context.delete(Pvc.KIND, pvc);
        }
    }

    private static boolean isInUse(Pvc pvc, Caches caches) {
        return caches.byIndex(BY_STATE_PVC, pvc.key().toString()).stream().anyMatch(LauncherPod::mayHoldGuest);
    }

    private static List<ObjectKey> targetsOf(ObjectKey vmi, Caches caches) {
        return caches.byIndex(StatePvcs.UNDECIDED, vmi.toString()).stream()
                .map(Pvc::key)
                .toList();
    }

    private Result reconcile(Pvc target, Context<Pvc> context) {
        ObjectKey vmi = StatePvcs.vmiOfTarget(target).orElse(null);
        if (vmi == null) {
            discardIfLate(target, context);
            return Result.done();
        }
        StateHandOver cached = observe(target, vmi, context);
        if (!(cached.decide() instanceof StateAction.Wait)) {
            // Every other action can delete a PVC, so it must not rest on a cache that lags. These reads refresh the
            // caches.
            context.client().get(VirtualMachineInstance.KIND, vmi);
            cached.pods()
                    .forEach(pod -> context.client()
                            .get(LauncherPod.KIND, pod.metadata().key()));
            target.metadata()
                    .label(StatePvcs.MIGRATION_NAME)
                    .ifPresent(name -> context.client().get(VmiMigration.KIND, vmi.sibling(name)));
        }
        StateHandOver seen = observe(target, vmi, context);
        try {
            return seen.decide().apply(seen, jobs, context);
        } catch (ApiException e) {
            Blocked blocked = Blocked.by("StateRecoveryFailed", e);
            blocked.announce(context, List.of());
            return blocked.conclude();
        }
    }

    private static StateHandOver observe(Pvc target, ObjectKey vmi, Context<?> context) {
        Optional<StatePvcs.Origin> origin = StatePvcs.Origin.of(target);
        Optional<Pvc> source = Stream.concat(
                        context.byIndex(StatePvcs.CURRENT, vmi.toString()).stream(),
                        context.get(Pvc.KIND, vmi.sibling(StatePvcs.STATE_FOR + "-" + vmi.name())).stream())
                .filter(pvc ->
                        !pvc.uid().equals(target.uid()) && !pvc.metadata().isDeleting())
                .filter(pvc -> origin.map(made -> made.sourceUid().equals(pvc.uid()))
                        .orElseGet(() -> !pvc.metadata()
                                .creationTimestamp()
                                .isAfter(target.metadata().creationTimestamp())))
                .findFirst();
        Optional<VmiMigration> migration = context.byIndex(VmiMigration.BY_VMI, vmi.toString()).stream()
                .filter(found -> origin.map(made ->
                                made.migrationUid().equals(found.metadata().uid()))
                        .orElseGet(() -> target.metadata()
                                .label(StatePvcs.MIGRATION_NAME)
                                .equals(Optional.of(found.metadata().name()))))
                .findFirst();
        List<LauncherPod> pods = Stream.concat(Stream.of(target), source.stream())
                .flatMap(pvc -> context.byIndex(BY_STATE_PVC, pvc.key().toString()).stream())
                .toList();
        return new StateHandOver(
                target, source, migration, context.get(VirtualMachineInstance.KIND, vmi), pods, context.now());
    }
}
