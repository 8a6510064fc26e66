package io.windlass.virt.pods;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import io.windlass.client.Patch;
import io.windlass.controller.Caches;
import io.windlass.controller.Manager;
import io.windlass.json.Codec;
import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.json.JsonView;
import io.windlass.json.Trim;
import io.windlass.kubevirt.core.VirtAnnotations;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.core.VirtLabels;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.k8s.ContainerStatus;
import io.windlass.kubevirt.k8s.Fields;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.Selector;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** A view of a launcher pod. The cache also holds KubeVirt's other pods, for which {@link #isLauncher} is false. */
public record LauncherPod(JsonObject json) implements JsonView {
    public static final Kind<LauncherPod> KIND = Kinds.POD.as(LauncherPod.class);

    /** The container that runs the guest. */
    public static final String COMPUTE = "compute";

    private static final String ISTIO_PROXY = "istio-proxy";

    private static final Comparator<LauncherPod> PRECEDENCE = Comparator.comparing(
                    (LauncherPod pod) -> !pod.isTemporary())
            .thenComparing(pod -> pod.metadata().creationTimestamp())
            .thenComparing(pod -> !pod.isDown());

    public static final Selector SELECTOR = Selector.parse(VirtLabels.APP + "=" + VirtLabels.LAUNCHER);

    /** What the cache keeps of each pod. */
    public static final Trim TRIM = Trim.keeping(
            "spec.nodeName",
            "spec.nodeSelector",
            "spec.volumes.name",
            "spec.volumes.persistentVolumeClaim.claimName",
            "spec.containers.name",
            "spec.containers.image",
            "status.phase",
            "status.podIP",
            "status.qosClass",
            "status.conditions",
            "status.containerStatuses.name",
            "status.containerStatuses.ready",
            "status.containerStatuses.state",
            "status.initContainerStatuses.name",
            "status.initContainerStatuses.state");

    /** Has a manager cache only the pods that have KubeVirt's component label, and only what is read of them. */
    public static void configureCache(Manager manager) {
        manager.configureCache(
                KIND,
                options -> options.labelled(Selector.parse(VirtLabels.APP)).trimmed(TRIM));
    }

    /** Returns the pods that the VMI controls, finished ones too. */
    public static List<LauncherPod> allOf(VirtualMachineInstance vmi, Caches caches) {
        return caches.controlledBy(KIND, vmi.metadata());
    }

    /**
     * Returns the pod that the guest is in or is to start in: the newest of these, and once the VMI has a node, the
     * newest there. A real pod beats a temporary one. Creation times are whole seconds, so within one a live pod beats
     * a finished one.
     */
    public static Optional<LauncherPod> current(VirtualMachineInstance vmi, List<LauncherPod> pods) {
        String node = vmi.status().nodeName();
        LauncherPod best = null;
        for (LauncherPod pod : pods) {
            if ((node.isEmpty() || node.equals(pod.nodeName()))
                    && (best == null || PRECEDENCE.compare(pod, best) > 0)) {
                best = pod;
            }
        }
        return Optional.ofNullable(best);
    }

    /** Returns what any pod has. */
    public Pod pod() {
        return new Pod(json);
    }

    public Metadata metadata() {
        return Metadata.of(json);
    }

    public String name() {
        return metadata().name();
    }

    /** Returns the node; empty until the pod is scheduled. */
    public String nodeName() {
        return pod().nodeName();
    }

    public String phase() {
        return pod().phase();
    }

    public Optional<VirtCondition> condition(String type) {
        return pod().condition(type);
    }

    public boolean isLauncher() {
        return SELECTOR.matches(metadata());
    }

    public String launcherImage() {
        return compute().map(Pod.Container::image).orElse("");
    }

    public Optional<Pod.Container> compute() {
        return pod().containers().stream()
                .filter(container -> container.name().equals(COMPUTE))
                .findFirst();
    }

    /** Returns the PVC behind one of its volumes. */
    public Optional<String> pvcAt(String volumeName) {
        return pod().volumes().stream()
                .filter(volume -> volume.name().equals(volumeName))
                .map(Pod.Volume::pvcName)
                .filter(name -> !name.isEmpty())
                .findFirst();
    }

    /** Returns the UID of the migration that the pod was made for; empty for a VMI's first pod. */
    public String migrationUid() {
        return metadata().label(VirtLabels.MIGRATION_JOB_UID).orElse("");
    }

    public boolean hasReceivedGuest() {
        return metadata().annotation(VirtAnnotations.MIGRATION_TARGET_READY).isPresent();
    }

    /** Returns whether this is a target pod that has not finished, and in which no guest is known to have run. */
    public boolean awaitsGuest() {
        return !migrationUid().isEmpty() && isLauncher() && !isFinished() && !hasReceivedGuest();
    }

    /** Returns whether the pod exists only to get a PVC bound. */
    public boolean isTemporary() {
        return metadata().annotation(VirtAnnotations.EPHEMERAL_PROVISIONING).isPresent();
    }

    public boolean isFinished() {
        return pod().isFinished();
    }

    /** Returns whether a guest may be running in it, or may yet start. A terminating pod's guest can still write. */
    public boolean mayHoldGuest() {
        return !isTemporary() && !isFinished() && computeEnd().isEmpty();
    }

    /** Returns whether the launcher has ended or is about to. */
    public boolean isDown() {
        return isFinished() || metadata().isDeleting() || computeEnd().isPresent();
    }

    /** Returns whether the pod is being deleted, or it or its launcher has ended in an error. */
    public boolean hasFailed() {
        return phase().equals(Pod.FAILED)
                || metadata().isDeleting()
                || computeEnd().filter(end -> end.exitCode() != 0).isPresent();
    }

    /**
     * Returns whether a guest can be started in the pod. That is not the pod's Ready condition: the launcher is ready
     * only once the guest is, and Istio's proxy only once a Service points at the pod.
     */
    public boolean isUp() {
        return phase().equals(Pod.RUNNING)
                && !isDown()
                && pod().containerStatuses().stream()
                        .allMatch(container -> List.of(COMPUTE, ISTIO_PROXY).contains(container.name())
                                ? container.isRunning()
                                : container.isReady());
    }

    /**
     * Returns false once the pod's grace period is zero: then only a finalizer keeps it, and another deletion changes
     * nothing.
     */
    public boolean hasGraceLeft() {
        return !metadata().isDeleting() || metadata().json().number("deletionGracePeriodSeconds", 0) > 0;
    }

    /**
     * Returns the one patch that gives the pod these labels and annotations, and this condition. It needs no
     * resourceVersion, so it cannot lose a race with the kubelet, whose conditions stay as they are.
     */
    public Optional<Patch> patchTo(Metadata wanted, Optional<VirtCondition> condition) {
        JsonObject changes = JsonObject.EMPTY;
        for (String field : List.of("labels", "annotations")) {
            JsonObject before = metadata().json().object(field);
            JsonObject after = wanted.json().object(field);
            if (after.equals(before)) {
                continue;
            }
            for (String key : Iterables.concat(before.keys(), after.keys())) {
                if (!Objects.equals(before.get(key), after.get(key))) {
                    changes = changes.edit(
                            field, map -> map.with(key, requireNonNullElse(after.get(key), Json.Literal.NULL)));
                }
            }
        }
        JsonObject body = Fields.set(JsonObject.EMPTY, "metadata", changes);
        return condition
                .map(gate -> Patch.strategic(Fields.withAt(body, "status.conditions", JsonArray.of(Codec.encode(gate))))
                        .onStatus())
                .or(() -> body.isEmpty() ? Optional.empty() : Optional.of(Patch.merge(body)));
    }

    private Optional<ContainerStatus.Termination> computeEnd() {
        for (ContainerStatus container : pod().containerStatuses()) {
            if (container.name().equals(COMPUTE)) {
                return container.terminated();
            }
        }
        return Optional.empty();
    }
}
