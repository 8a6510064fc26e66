package io.windlass.virt.migration;

import io.windlass.client.Selection;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.kubevirt.core.MigrationPhase;
import io.windlass.kubevirt.core.MigrationState;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiMigration;
import io.windlass.virt.pods.LauncherPod;
import io.windlass.virt.pods.Newcomers;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Clears up after a VMI's migrations: old ones, target pods that no guest will come to, and a record on the
 * VMI that nothing will close. It goes by the VMI, since the migration may be gone: a write that was given up
 * for lost can land at any time.
 */
final class Leftovers {
    private Leftovers() {}

    static void register(Manager manager) {
        Newcomers.ignoredBy(manager.controller(VirtualMachineInstance.KIND))
                .named("migration-cleanup-controller")
                .index(VmiMigration.BY_VMI)
                .wakesOnlyFor(VirtualMachineInstance.KIND, vmi -> vmi.status().migrationState())
                .wakesOnlyFor(VmiMigration.KIND, VmiMigration::isFinal)
                .wakesOnlyFor(LauncherPod.KIND, LauncherPod::isDown)
                .watches(VmiMigration.KIND, (migration, caches) -> List.of(migration.vmiKey()))
                .owns(LauncherPod.KIND)
                .reconcile(Leftovers::reconcile);
    }

    private static Result reconcile(VirtualMachineInstance vmi, Context<VirtualMachineInstance> context) {
        List<LauncherPod> pods = LauncherPod.allOf(vmi, context);
        History history = History.of(vmi.metadata(), context);
        List<LauncherPod> strays =
                pods.stream().filter(pod -> isStray(pod, vmi, history)).toList();
        Optional<MigrationState> abandoned =
                vmi.status().migrationState().filter(state -> isAbandoned(state, pods, history));
        // Both judgements join several caches, and a wrong one could end a guest.
        if (!strays.isEmpty() || abandoned.isPresent()) {
            if (!isCurrent(vmi, strays, abandoned, context)) {
                return Result.retry();
            }
            strays.forEach(pod -> TargetPods.delete(pod, "its migration has ended", context));
            abandoned.ifPresent(state -> States.fail(vmi, state, "The migration has ended", context));
        }
        for (VmiMigration old : history.expired()) {
            pods.stream()
                    .filter(pod -> isLeftBy(old, pod, vmi, pods))
                    .forEach(pod -> context.delete(LauncherPod.KIND, pod));
            context.delete(VmiMigration.KIND, old);
        }
        return Result.done();
    }

    private static boolean isStray(LauncherPod pod, VirtualMachineInstance vmi, History history) {
        MigrationState state = vmi.status().migrationState().orElse(MigrationState.EMPTY);
        return pod.awaitsGuest()
                && !pod.metadata().isDeleting()
                && !history.isUnfinished(pod.migrationUid())
                && !vmi.status().nodeName().isEmpty()
                && !pod.nodeName().equals(vmi.status().nodeName())
                && !pod.name().equals(state.targetPod())
                && !pod.name().equals(state.sourcePod());
    }

    private static boolean isAbandoned(MigrationState state, List<LauncherPod> pods, History history) {
        // The other pod of a migration between clusters is not here.
        if (!state.isOpen() || state.crossesClusters()) {
            return false;
        }
        // Without their migration, the virt-handlers can still finish one whose target lives.
        return history.withUid(state.migrationUid())
                .map(migration -> migration.phase() == MigrationPhase.FAILED)
                .orElseGet(() -> pods.stream().noneMatch(pod -> pod.name().equals(state.targetPod()) && !pod.isDown()));
    }

    /** Asks the server whether the caches are behind on anything that the judgements rest on. */
    private static boolean isCurrent(
            VirtualMachineInstance vmi,
            List<LauncherPod> strays,
            Optional<MigrationState> abandoned,
            Context<VirtualMachineInstance> context) {
        Set<String> ended = Stream.concat(
                        strays.stream().map(LauncherPod::migrationUid),
                        abandoned.stream().map(MigrationState::migrationUid))
                .collect(Collectors.toSet());
        return context
                        .client()
                        .list(VmiMigration.KIND, Selection.in(context.key().namespace()))
                        .stream()
                        .noneMatch(
                                migration -> ended.contains(migration.metadata().uid()) && !migration.isFinal())
                && context.client()
                        .get(VirtualMachineInstance.KIND, context.key())
                        .filter(fresh -> fresh.metadata()
                                .resourceVersion()
                                .equals(vmi.metadata().resourceVersion()))
                        .isPresent();
    }

    /** Returns whether this is the pod that the migration made useless: its source, or its target if it failed. */
    private static boolean isLeftBy(
            VmiMigration migration, LauncherPod pod, VirtualMachineInstance vmi, List<LauncherPod> pods) {
        boolean isUseless = migration.phase() == MigrationPhase.FAILED
                ? pod.migrationUid().equals(migration.metadata().uid())
                : pod.name().equals(migration.status().state().sourcePod());
        return isUseless && pod.isDown() && !LauncherPod.current(vmi, pods).equals(Optional.of(pod));
    }
}
