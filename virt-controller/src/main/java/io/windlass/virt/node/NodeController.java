package io.windlass.virt.node;

import io.windlass.client.Selection;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.kubevirt.core.VirtAnnotations;
import io.windlass.kubevirt.core.VirtLabels;
import io.windlass.kubevirt.core.VirtReasons;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiPhase;
import io.windlass.kubevirt.k8s.ContainerStatus;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.Selector;
import io.windlass.virt.pods.LauncherPod;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Stands in for a virt-handler that is silent or whose node is gone: it keeps new guests away, and fails the VMIs
 * whose launchers have ended.
 *
 * <p>It never deletes a pod, and never fails a VMI whose launcher may still run. A silent node may only be cut
 * off, and a second guest on the same disks would ruin them.
 */
public final class NodeController {
    private static final Selector HANDLERS = Selector.of(Map.of(VirtLabels.APP, "virt-handler"));

    /** Guests change all the time, and matter only on a node that has been silent for minutes. */
    private static final Duration BATCH_PERIOD = Duration.ofMillis(500);

    private NodeController() {}

    /** Adds the controller to the manager. */
    public static void register(Manager manager, int workers) {
        manager.controller(GuestNode.KIND)
                .workers(workers)
                .batchesChanges(BATCH_PERIOD)
                .index(GuestNode.VMIS)
                .wakesOnlyFor(
                        GuestNode.KIND,
                        node -> List.of(
                                node.metadata().annotation(VirtAnnotations.HEARTBEAT),
                                node.metadata().label(VirtLabels.SCHEDULABLE)))
                .wakesOnlyFor(
                        VirtualMachineInstance.KIND,
                        vmi -> List.of(vmi.status().nodeName(), vmi.status().phase()))
                .wakesOnlyFor(LauncherPod.KIND, NodeController::mayRun)
                .watches(
                        VirtualMachineInstance.KIND,
                        (vmi, caches) -> keyOf(vmi.status().nodeName()))
                .watches(LauncherPod.KIND, (pod, caches) -> keyOf(pod.nodeName()))
                .whenGone((key, context) -> failStranded(context))
                .whenDeleting(NodeController::reconcile)
                .reconcile(NodeController::reconcile);
    }

    private static List<ObjectKey> keyOf(String node) {
        return node.isEmpty() ? List.of() : List.of(ObjectKey.named(node));
    }

    private static Result reconcile(GuestNode node, Context<GuestNode> context) {
        Heartbeat heartbeat = Heartbeat.of(node.metadata(), context.now());
        if (heartbeat instanceof Heartbeat.Beating beating) {
            return Result.after(beating.left());
        }
        if (heartbeat instanceof Heartbeat.Unreadable unreadable) {
            context.record(Event.warning(
                    "InvalidHeartbeat",
                    "Annotation %s is \"%s\", which is no RFC 3339 time, so the node is taken to be responsive"
                            .formatted(VirtAnnotations.HEARTBEAT, unreadable.text())));
        }
        if (!(heartbeat instanceof Heartbeat.Stopped)) {
            return Result.done();
        }
        if (node.metadata().label(VirtLabels.SCHEDULABLE).equals(Optional.of("true"))) {
            closeToNewGuests(node, context);
        }
        return failStranded(context);
    }

    private static void closeToNewGuests(GuestNode node, Context<GuestNode> context) {
        boolean hasOrphans = !guestsOn(context).isEmpty() && !hasHandlerPod(context);
        context.updateMetadata(GuestNode.KIND, node, metadata -> metadata.withLabel(VirtLabels.SCHEDULABLE, "false"));
        context.record(Event.normal(
                VirtReasons.NODE_UNRESPONSIVE, "virt-handler has stopped reporting, so the node takes no new guests"));
        if (hasOrphans) {
            context.record(
                    Event.warning(
                            VirtReasons.NODE_UNRESPONSIVE,
                            "The node has guests but no virt-handler pod. They cannot be migrated or stopped until it has one"));
        }
    }

    private static boolean hasHandlerPod(Context<?> context) {
        Selection here = Selection.ALL
                .labelled(HANDLERS)
                .where("spec.nodeName", context.key().name());
        return !context.client().list(Kinds.POD.raw(), here.onlyMetadata()).isEmpty();
    }

    private static List<VirtualMachineInstance> guestsOn(Context<?> context) {
        return context.byIndex(GuestNode.VMIS, context.key().name()).stream()
                .filter(vmi -> vmi.status().phase().isHandedOver())
                .toList();
    }

    private static Result failStranded(Context<?> context) {
        String node = context.key().name();
        List<VirtualMachineInstance> stranded = guestsOn(context).stream()
                .filter(vmi -> isStranded(vmi, LauncherPod.allOf(vmi, context)))
                .toList();
        if (stranded.isEmpty()) {
            return Result.done();
        }
        // Failed is terminal, so the node and its pods are read again from the API server first.
        boolean isSilent = context.client()
                .get(GuestNode.KIND, context.key())
                .map(fresh -> Heartbeat.of(fresh.metadata(), context.now()) instanceof Heartbeat.Stopped)
                .orElse(true);
        List<LauncherPod> pods = context.client()
                .list(
                        LauncherPod.KIND,
                        Selection.ALL.labelled(LauncherPod.SELECTOR).where("spec.nodeName", node));
        List<VirtualMachineInstance> confirmed = stranded.stream()
                .filter(vmi -> isSilent && isStranded(vmi, pods))
                .toList();
        confirmed.forEach(vmi -> fail(vmi, context));
        return confirmed.size() == stranded.size() ? Result.done() : Result.retry();
    }

    private static boolean isStranded(VirtualMachineInstance vmi, List<LauncherPod> pods) {
        return pods.stream()
                .noneMatch(pod -> pod.metadata().isControlledBy(vmi.metadata())
                        && pod.nodeName().equals(vmi.status().nodeName())
                        && mayRun(pod));
    }

    /** Without virt-handler to unmount its disks, a pod can hang on after all of its containers have ended. */
    private static boolean mayRun(LauncherPod pod) {
        List<ContainerStatus> containers = pod.pod().containerStatuses();
        return !pod.isFinished()
                && (containers.isEmpty()
                        || containers.stream()
                                .anyMatch(container -> container.terminated().isEmpty()));
    }

    private static void fail(VirtualMachineInstance vmi, Context<?> context) {
        context.update(
                VirtualMachineInstance.KIND,
                vmi,
                stored -> stored.editStatus(status ->
                        status.withPhase(VmiPhase.FAILED, context.now()).withReason(VirtReasons.NODE_UNRESPONSIVE)));
        context.record(
                VirtualMachineInstance.KIND,
                vmi,
                Event.normal(
                        VirtReasons.NODE_UNRESPONSIVE,
                        "The launcher has ended and virt-handler on node "
                                + context.key().name() + " is silent, so the VMI has failed"));
    }
}
