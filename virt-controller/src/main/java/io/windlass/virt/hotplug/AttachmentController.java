package io.windlass.virt.hotplug;

import io.windlass.controller.Blocked;
import io.windlass.controller.Caches;
import io.windlass.controller.Context;
import io.windlass.controller.ControllerBuilder;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.kubevirt.core.VirtReasons;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.config.ConfigSource;
import io.windlass.virt.launcher.draft.LauncherOptions;
import io.windlass.virt.pods.LauncherPod;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Gives each launcher pod of a VMI the attachment pods for its hot-plugged volumes. */
record AttachmentController(ConfigSource config, LauncherOptions launcher) {
    static void register(Manager manager, ConfigSource config, LauncherOptions launcher) {
        AttachmentController attachments = new AttachmentController(config, launcher);
        ControllerBuilder<VirtualMachineInstance> controller = config.declare(
                        manager.controller(VirtualMachineInstance.KIND))
                .named("hotplug-controller")
                // One worker, so that two VMIs cannot both find one PVC free.
                .workers(1)
                .wakesOnlyFor(
                        VirtualMachineInstance.KIND, vmi -> Optional.of(vmi).filter(AttachmentObservation::concerns))
                .ignoresNew(
                        VirtualMachineInstance.KIND,
                        vmi -> vmi.status().phase().isUnprocessed() && !AttachmentObservation.concerns(vmi))
                .watches(LauncherPod.KIND, AttachmentController::ownerIfConcerned)
                .whenDeleting(attachments::reconcile);
        AttachmentObservation.declare(controller);
        controller.reconcile(attachments::reconcile);
    }

    private static List<ObjectKey> ownerIfConcerned(LauncherPod pod, Caches caches) {
        return pod
                .metadata()
                .controller()
                .flatMap(owner -> caches.get(
                        VirtualMachineInstance.KIND, pod.metadata().key().sibling(owner.name())))
                .filter(AttachmentObservation::concerns)
                .map(vmi -> vmi.metadata().key())
                .stream()
                .toList();
    }

    private Result reconcile(VirtualMachineInstance vmi, Context<VirtualMachineInstance> context) {
        AttachmentPods pods =
                new AttachmentPods(launcher.image(), config.current(context).settings());
        List<Blocked> failures = new ArrayList<>();
        for (LauncherPod pod : LauncherPod.allOf(vmi, context)) {
            AttachmentObservation seen = AttachmentObservation.of(vmi, pod, context);
            for (AttachmentAction action : AttachmentPlan.decide(seen)) {
                Blocked.attempt(VirtReasons.FAILED_CREATE, () -> action.apply(pods, context))
                        .ifPresent(failures::add);
            }
            seen.volumes().stream()
                    .flatMap(volume -> volume.obstacle().stream())
                    .filter(obstacle -> seen.isCurrent() && HotplugVolume.TROUBLES.contains(obstacle.reason()))
                    .forEach(obstacle -> obstacle.announce(context, List.of()));
        }
        failures.forEach(failure -> failure.announce(context, List.of()));
        return failures.stream().findFirst().map(Blocked::conclude).orElse(Result.done());
    }
}
