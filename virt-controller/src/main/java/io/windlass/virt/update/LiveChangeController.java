package io.windlass.virt.update;

import io.windlass.controller.Blocked;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.kubevirt.core.VirtReasons;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiMigration;
import io.windlass.virt.pods.LauncherPod;
import io.windlass.virt.pods.Newcomers;
import java.util.List;
import java.util.Optional;

/**
 * Makes a migration for each VMI with a live change, and deletes one whose cause has gone. A live change never evicts a
 * guest.
 */
final class LiveChangeController {
    private LiveChangeController() {}

    static void register(Manager manager) {
        Newcomers.ignoredBy(manager.controller(VirtualMachineInstance.KIND))
                .named("live-change-controller")
                .workers(1)
                .index(VmiMigration.BY_VMI)
                .wakesOnlyFor(
                        VirtualMachineInstance.KIND,
                        vmi -> Optional.of(vmi)
                                .filter(found ->
                                        UpdateObservation.hasLiveChange(found) || UpdateObservation.isOutdated(found)))
                .wakesOnlyFor(LauncherPod.KIND, LauncherPod::isFinished)
                .wakesOnlyFor(VmiMigration.KIND, VmiMigration::isFinal)
                .watches(VmiMigration.KIND, (migration, caches) -> List.of(migration.vmiKey()))
                .owns(LauncherPod.KIND)
                .reconcile(LiveChangeController::reconcile);
    }

    private static Result reconcile(VirtualMachineInstance vmi, Context<VirtualMachineInstance> context) {
        UpdateObservation seen = UpdateObservation.of(vmi, context);
        for (VmiMigration migration : seen.calledOff()) {
            if (context.delete(VmiMigration.KIND, migration)) {
                context.record(Event.normal(
                        "SuccessfulChangeAbortion",
                        "Deleted Migration " + migration.metadata().name() + ", since its change was undone"));
            }
        }
        boolean isDue = UpdateObservation.hasLiveChange(vmi) && seen.canMigrate() && seen.isAtRest();
        Optional<Blocked> blocked =
                isDue ? Blocked.attempt(VirtReasons.FAILED_CREATE, () -> seen.migrate(context)) : Optional.empty();
        blocked.ifPresent(found -> found.announce(context, List.of()));
        return blocked.map(Blocked::conclude).orElse(Result.done());
    }
}
