package io.windlass.virt.nic;

import io.windlass.controller.Blocked;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.kubevirt.core.VirtAnnotations;
import io.windlass.kubevirt.core.VirtConditions;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.virt.config.ConfigSource;
import io.windlass.virt.pods.LauncherPod;
import io.windlass.virt.pods.Newcomers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Brings a running VMI's interfaces to its pod: in place through Multus, or else by asking for a migration. */
record InterfaceController(ConfigSource config) {
    static void register(Manager manager, ConfigSource config) {
        config.declare(Newcomers.ignoredBy(manager.controller(VirtualMachineInstance.KIND)))
                .named("interface-controller")
                .workers(1)
                .owns(LauncherPod.KIND)
                .wakesOnlyFor(
                        VirtualMachineInstance.KIND, vmi -> Optional.of(vmi).filter(InterfaceController::concerns))
                .wakesOnlyFor(LauncherPod.KIND, pod -> pod.metadata().annotation(VirtAnnotations.NETWORK_STATUS))
                .reconcile(new InterfaceController(config)::reconcile);
    }

    private static boolean concerns(VirtualMachineInstance vmi) {
        return vmi.isRunning()
                && (vmi.spec().hasMultusNetwork()
                        || vmi.status()
                                .condition(VirtConditions.MIGRATION_REQUIRED)
                                .isPresent());
    }

    private Result reconcile(VirtualMachineInstance vmi, Context<VirtualMachineInstance> context) {
        // During a migration the guest has two pods, and it is not clear which one to judge.
        LauncherPod pod = concerns(vmi) && !vmi.isMigrating()
                ? LauncherPod.current(vmi, LauncherPod.allOf(vmi, context))
                        .filter(LauncherPod::isUp)
                        .orElse(null)
                : null;
        if (pod == null
                || pod.metadata().annotation(VirtAnnotations.NETWORK_STATUS).isEmpty()) {
            return Result.done();
        }
        InterfaceObservation seen =
                new InterfaceObservation(vmi, pod, config.current(context).settings(), context.now());
        Optional<Blocked> blocked = Blocked.attempt("HotPlugNetworkInterfaceError", () -> {
            pod.patchTo(seen.podMetadata(), Optional.empty())
                    .ifPresent(patch -> context.patch(LauncherPod.KIND, pod, patch));
            context.update(stored -> seen.nextVmi());
        });
        blocked.ifPresent(found -> found.announce(context, List.of()));
        return blocked.map(Blocked::conclude)
                .or(() -> seen.waitingSince()
                        .map(since -> Duration.between(seen.now(), since.plus(InterfaceObservation.IN_PLACE)))
                        .filter(left -> left.compareTo(Duration.ZERO) > 0)
                        .map(Result::after))
                .orElse(Result.done());
    }
}
