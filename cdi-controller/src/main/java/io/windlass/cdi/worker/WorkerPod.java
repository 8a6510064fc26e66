package io.windlass.cdi.worker;

import com.google.common.base.Strings;
import io.windlass.cdi.action.KnownPhrases;
import io.windlass.cdi.action.Waiting;
import io.windlass.cdi.storage.PodUsage;
import io.windlass.cdi.storage.StorageWarning;
import io.windlass.controller.Blocked;
import io.windlass.controller.Caches;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiLabels;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.k8s.ContainerStatus;
import io.windlass.kubevirt.k8s.ContainerStatus.Termination;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a worker pod's status means.
 *
 * @param warning the kubelet's latest Warning event about it, which alone explains a mount that fails
 */
public record WorkerPod(Pod pod, Optional<Blocked> warning) {
    private static final Set<String> PULL_FAILURES =
            Set.of("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull");

    /** What the importer, qemu-img and the kernel say when the image does not fit. */
    private static final Pattern OUT_OF_SPACE = Pattern.compile(
            "(?i)larger than the reported available|no space left on device|bigger than maxblock|disk quota exceeded");

    public static Optional<WorkerPod> read(ObjectKey key, Caches caches) {
        return caches.get(Pod.KIND, key)
                .map(pod -> new WorkerPod(pod, StorageWarning.latestAbout(pod.metadata(), caches)));
    }

    public static WorkerPod of(Pod pod) {
        return new WorkerPod(pod, Optional.empty());
    }

    public Metadata metadata() {
        return pod.metadata();
    }

    public String name() {
        return pod.name();
    }

    public String component() {
        return PodUsage.componentOf(pod);
    }

    public boolean isPending() {
        return pod.phase().equals(Pod.PENDING);
    }

    public boolean hasSucceeded() {
        return pod.phase().equals(Pod.SUCCEEDED);
    }

    public boolean hasVolume(String name) {
        return pod.volumes().stream().anyMatch(volume -> volume.name().equals(name));
    }

    /** Returns how often its main container has been restarted. */
    public int restarts() {
        return (int) main().restartCount();
    }

    public boolean isReady() {
        return !metadata().isDeleting() && allContainers(ContainerStatus::isReady);
    }

    /** Returns whether every container has exited with 0, which the kubelet reports a second before the phase. */
    public boolean isAboutToSucceed() {
        return pod.phase().equals(Pod.RUNNING)
                && !wasInterrupted()
                && allContainers(container -> container
                        .terminated()
                        .filter(end -> end.exitCode() == 0)
                        .isPresent());
    }

    public boolean isUnschedulable() {
        return schedulingFailure().isPresent();
    }

    public boolean ranOutOfMemory() {
        return endings(main()).anyMatch(end -> end.reason().equals("OOMKilled"));
    }

    /** Returns whether its main container cannot start for lack of a Secret or a ConfigMap that it names. */
    public boolean lacksConfiguration() {
        return main().waitingReason().equals("CreateContainerConfigError");
    }

    /** Returns its main container's termination message, if that has exited with 0. */
    public Optional<String> terminationMessage() {
        return main().terminated()
                .filter(end -> end.exitCode() == 0)
                .map(end -> end.message().strip());
    }

    /**
     * Returns when its first container started, if one has. Without a time on record, that is when the pod was created.
     */
    public Optional<Instant> startedAt() {
        boolean hasRun = List.of(Pod.RUNNING, Pod.SUCCEEDED).contains(pod.phase())
                || statuses()
                        .anyMatch(container -> container.isRunning()
                                || endings(container).findAny().isPresent());
        return !hasRun
                ? Optional.empty()
                : statuses()
                        .flatMap(container -> Stream.concat(
                                container.runningSince().stream(),
                                endings(container).flatMap(end -> end.startedAt().stream())))
                        .min(Comparator.naturalOrder())
                        .or(() -> Optional.of(metadata().creationTimestamp()));
    }

    /** Returns when its main container ended; failing that, when the pod was created. */
    public Instant endedAt() {
        return main().terminated()
                .flatMap(Termination::finishedAt)
                .orElse(metadata().creationTimestamp());
    }

    /** Returns whether it was deleted or evicted, in which case an exit with 0 proves nothing. */
    public boolean wasInterrupted() {
        return metadata().isDeleting()
                || pod.condition("DisruptionTarget")
                        .filter(VirtCondition::isTrue)
                        .isPresent();
    }

    /** Returns why it is not at work; nothing if it is, or has ended well. */
    public Optional<Blocked> blocked() {
        Optional<String> unschedulable = schedulingFailure();
        if (unschedulable.isPresent()) {
            String subject = component().equals(CdiLabels.IMPORTER)
                    ? KnownPhrases.IMPORTER_UNSCHEDULABLE
                    : "Pod " + name() + " cannot be scheduled";
            return Optional.of(Blocked.of(CdiReasons.UNSCHEDULABLE, subject + ": " + unschedulable.get()));
        }
        if (pod.phase().equals(Pod.FAILED) && !pod.reason().isEmpty()) {
            return Optional.of(Blocked.of(pod.reason(), pod.message()));
        }
        Optional<Blocked> stalled = statuses()
                .flatMap(container -> blocked(container).stream())
                .max(Comparator.comparing(Waiting::needsAttention));
        return isPending()
                ? stalled.filter(Waiting::needsAttention)
                        .or(() -> warning)
                        .or(() -> Optional.of(Blocked.of(CdiReasons.CONTAINER_CREATING, "")))
                : stalled;
    }

    /** Returns the wait for it to go. */
    public Blocked terminating() {
        return Blocked.of(
                CdiReasons.POD_TERMINATING, "Waiting for pod " + name() + " to go, so that another can start");
    }

    private Optional<String> schedulingFailure() {
        return pod.condition("PodScheduled")
                .filter(condition -> isPending() && condition.status().equals("False"))
                .map(condition -> Strings.nullToEmpty(condition.message()));
    }

    private static Optional<Blocked> blocked(ContainerStatus container) {
        String reason = container.waitingReason();
        if (reason.equals("CrashLoopBackOff") && container.lastTerminated().isPresent()) {
            return container.lastTerminated().map(WorkerPod::failure);
        }
        if (container.isWaiting()) {
            return Optional.of(
                    PULL_FAILURES.contains(reason)
                            ? Blocked.of(
                                    CdiReasons.IMAGE_PULL_FAILED,
                                    KnownPhrases.PULL_FAILED + ": " + container.waitingMessage())
                            : Blocked.of(reason, container.waitingMessage()));
        }
        return container.terminated().filter(end -> end.exitCode() != 0).map(WorkerPod::failure);
    }

    private static Blocked failure(Termination end) {
        String message = end.message().strip();
        String reason = end.reason().isEmpty() ? CdiReasons.ERROR : end.reason();
        if (OUT_OF_SPACE.matcher(message).find()) {
            return Blocked.of(reason, KnownPhrases.VOLUME_TOO_SMALL + ": " + message);
        }
        return Blocked.of(
                message.contains(KnownPhrases.PULL_FAILED) ? CdiReasons.IMAGE_PULL_FAILED : reason,
                message.isEmpty() ? "The container exited with code " + end.exitCode() : message);
    }

    private static Stream<Termination> endings(ContainerStatus container) {
        return Stream.concat(container.terminated().stream(), container.lastTerminated().stream());
    }

    /** The kubelet sorts statuses by name, so an injected sidecar may come first. */
    private ContainerStatus main() {
        return pod.containerStatuses().stream()
                .max(Comparator.comparing(container -> container.name().equals(component())))
                .orElse(new ContainerStatus(JsonObject.EMPTY));
    }

    private boolean allContainers(Predicate<ContainerStatus> test) {
        return !pod.containerStatuses().isEmpty()
                && pod.containerStatuses().stream().allMatch(test);
    }

    private Stream<ContainerStatus> statuses() {
        return Stream.concat(pod.initContainerStatuses().stream(), pod.containerStatuses().stream());
    }
}
