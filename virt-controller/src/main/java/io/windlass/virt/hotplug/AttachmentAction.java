package io.windlass.virt.hotplug;

import io.kubernetes.client.openapi.models.V1Pod;
import io.windlass.client.DeleteOptions;
import io.windlass.controller.Context;
import io.windlass.events.Event;
import io.windlass.kubevirt.core.VirtReasons;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.resource.Kinds;
import java.util.function.Function;

/** What is done about one attachment pod. */
sealed interface AttachmentAction {
    void apply(AttachmentPods pods, Context<?> context);

    /** Makes the pod that holds every attachable volume. */
    record Create(AttachmentObservation seen) implements AttachmentAction {
        @Override
        public void apply(AttachmentPods pods, Context<?> context) {
            create(seen, launcher -> pods.holding(seen, launcher), context);
        }
    }

    /** Makes a pod that only gets a WaitForFirstConsumer PVC bound on the launcher's node. */
    record Bind(AttachmentObservation seen, HotplugVolume volume) implements AttachmentAction {
        @Override
        public void apply(AttachmentPods pods, Context<?> context) {
            create(seen, launcher -> pods.binding(seen, volume, launcher), context);
        }
    }

    record Delete(AttachmentPod pod) implements AttachmentAction {
        @Override
        public void apply(AttachmentPods pods, Context<?> context) {
            // A pod that was seen pending may have started since, and the guest may have opened its volumes.
            DeleteOptions options = pod.isPending()
                    ? DeleteOptions.STANDARD.ifVersion(pod.metadata().resourceVersion())
                    : DeleteOptions.STANDARD;
            if (!pod.metadata().isDeleting() && context.delete(AttachmentPod.KIND, pod, options)) {
                context.record(Event.normal(
                        VirtReasons.SUCCESSFUL_DELETE,
                        "Deleted attachment pod " + pod.metadata().name()));
            }
        }
    }

    /** The launcher pod is read whole, for the tolerations that admission has given it. */
    private static void create(AttachmentObservation seen, Function<V1Pod, Pod> render, Context<?> context) {
        context.client()
                .get(Kinds.POD, seen.launcher().metadata().key())
                .map(render)
                .map(pod -> context.create(Pod.KIND, pod))
                .ifPresent(pod -> context.record(
                        Event.normal(VirtReasons.SUCCESSFUL_CREATE, "Created attachment pod " + pod.name())));
    }
}
