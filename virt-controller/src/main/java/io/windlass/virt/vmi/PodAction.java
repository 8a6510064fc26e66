package io.windlass.virt.vmi;

import io.windlass.client.DeleteOptions;
import io.windlass.controller.Blocked;
import io.windlass.controller.Context;
import io.windlass.events.Event;
import io.windlass.kubevirt.core.VirtReasons;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.virt.launcher.draft.Purpose;
import io.windlass.virt.pods.LauncherPod;
import io.windlass.virt.status.KnownPhrases;
import java.time.Duration;
import java.util.Optional;

/** What is done to one of a VMI's pods. */
sealed interface PodAction {
    /** Returns what blocked it, if the user should hear of that. */
    Optional<Blocked> apply(VirtualMachineInstance vmi, PodMaker maker, Context<VirtualMachineInstance> context);

    record Create(Purpose purpose) implements PodAction {
        @Override
        public Optional<Blocked> apply(
                VirtualMachineInstance vmi, PodMaker maker, Context<VirtualMachineInstance> context) {
            return Blocked.attempt(VirtReasons.FAILED_CREATE, () -> maker.create(vmi, purpose, context))
                    .map(KnownPhrases::explainPodSecurity);
        }
    }

    /** Deletes a pod, at once or with time for its guest to shut down. */
    record Delete(LauncherPod pod, boolean atOnce) implements PodAction {
        @Override
        public Optional<Blocked> apply(
                VirtualMachineInstance vmi, PodMaker maker, Context<VirtualMachineInstance> context) {
            DeleteOptions options =
                    atOnce ? DeleteOptions.STANDARD.withGracePeriod(Duration.ZERO) : DeleteOptions.STANDARD;
            return Blocked.attempt(VirtReasons.FAILED_DELETE, () -> {
                if (context.delete(LauncherPod.KIND, pod, options)
                        && !pod.metadata().isDeleting()) {
                    context.record(Event.normal(
                            VirtReasons.SUCCESSFUL_DELETE,
                            "Deleted " + (pod.isTemporary() ? "temporary pod " : "pod ") + pod.name()));
                }
            });
        }
    }
}
