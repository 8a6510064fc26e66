package io.windlass.cdi.pvc;

import static io.windlass.kubevirt.cdi.CdiAnnotations.CHECKPOINTS_DONE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CURRENT_CHECKPOINT;
import static io.windlass.kubevirt.cdi.CdiAnnotations.POD_PHASE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.RETAIN_POD;
import static io.windlass.kubevirt.cdi.CdiAnnotations.RUNNING_CONDITION;

import io.windlass.cdi.action.Waiting;
import io.windlass.cdi.worker.WorkerPod;
import io.windlass.cdi.worker.WorkerPodBuilder;
import io.windlass.controller.Blocked;
import io.windlass.kubevirt.cdi.CdiLabels;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Metadata;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** How a worker pod is followed until it succeeds. */
public final class Workers {
    /** A pod that failed is left this long, so that a node that rejects each new one is not flooded. */
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(10);

    /** A pod is created before its scratch PVC and its Secret, so complaints about those are ignored for this long. */
    private static final Duration SETTLING = Duration.ofSeconds(10);

    /** If a pod still cannot start after this long, its Secret or ConfigMap is presumed deleted and created again. */
    private static final Duration CONFIG_PRESUMED_LOST = Duration.ofMinutes(1);

    /** Longer than an API server works on a request, and than a deposed leader can still send one. */
    private static final Duration LATE_CREATE = Duration.ofMinutes(2);

    private Workers() {}

    /**
     * Deletes the PVC's workers, except those that {@code retainAfterCompletion} keeps. The finished pod of a
     * checkpoint is kept for a while in any case. A create of it that timed out may still arrive, and would copy that
     * checkpoint over a later one if the name were free.
     */
    public static PvcPlan deletingSpent(PvcPlan plan, PvcObservation seen) {
        Pvc pvc = seen.pvc();
        boolean warm = pvc.hasAnnotation(CURRENT_CHECKPOINT) || pvc.hasAnnotation(CHECKPOINTS_DONE);
        PvcPlan result = plan;
        for (Pod pod : seen.workers()) {
            boolean mayStay = pod.isFinished() && !pvc.metadata().isDeleting();
            if (!pod.metadata().isDeleting() && !(mayStay && pvc.hasFlag(RETAIN_POD))) {
                Optional<Duration> kept = seen.remaining(pod.metadata().creationTimestamp(), LATE_CREATE)
                        .filter(left -> mayStay && warm);
                result = kept.isPresent() ? result.recheckingIn(kept.get()) : result.deletingPods(List.of(pod));
            }
        }
        return result;
    }

    /** Reports on a worker that has not succeeded, and gives it its scratch PVC or replaces it. */
    public static PvcPlan follow(PvcObservation seen, WorkerPod worker) {
        PvcReport report = seen.freshReport().restarts(worker.restarts());
        if (worker.metadata().isDeleting()) {
            return PvcPlan.of(report.withoutWorker().blocked(worker.terminating()));
        }
        if (worker.pod().isFinished()) {
            Blocked failure = worker.blocked()
                    .orElse(Blocked.of(CdiReasons.ERROR, "Pod " + worker.name() + " ended without a readable result"));
            return replacingAfter(
                    PAUSE_AFTER_FAILURE,
                    PvcPlan.of(
                            report.withoutWorker().with(POD_PHASE, Pod.FAILED).blocked(failure)),
                    seen,
                    worker);
        }
        return ScratchSpace.provide(
                mirroring(PvcPlan.of(report.with(POD_PHASE, worker.pod().phase())), RUNNING_CONDITION, seen, worker),
                seen,
                worker);
    }

    /** Adds the state of the pod to the report, as this condition. */
    public static PvcPlan mirroring(PvcPlan plan, String condition, PvcObservation seen, WorkerPod worker) {
        Optional<Blocked> cause = worker.blocked();
        Optional<Duration> settling = settling(seen, worker);
        boolean premature = cause.filter(Waiting::needsAttention).isPresent()
                && settling.isPresent()
                && (worker.isUnschedulable()
                        ? worker.hasVolume(WorkerPodBuilder.SCRATCH_VOLUME)
                        : mayAwaitSecret(worker));
        boolean merelyStarting = premature
                || (settling.isPresent()
                        && cause.filter(Waiting::needsAttention).isEmpty());
        if (merelyStarting && seen.pvc().annotation(condition + ".reason").equals(CdiReasons.SCRATCH_REQUIRED)) {
            // The stored reason says why there is a second pod. Replacing it costs the PVC and its DataVolume a write.
            return plan.recheckingIn(settling.orElseThrow());
        }
        if (premature) {
            return plan.reporting(report ->
                            report.condition(condition, Optional.of(Blocked.of(CdiReasons.CONTAINER_CREATING, ""))))
                    .recheckingIn(settling.get());
        }
        return plan.reporting(report -> report.condition(condition, cause));
    }

    /** Only these two pods have a Secret that the controller creates. */
    private static boolean mayAwaitSecret(WorkerPod worker) {
        return List.of(CdiLabels.UPLOAD_SERVER, CdiLabels.CLONE_SOURCE).contains(worker.component())
                && (worker.lacksConfiguration()
                        || WorkerPod.of(worker.pod())
                                .blocked()
                                .filter(Waiting::needsAttention)
                                .isEmpty());
    }

    /** Returns for how much longer complaints about a new pod are ignored. */
    static Optional<Duration> settling(PvcObservation seen, WorkerPod worker) {
        return worker.isPending() ? seen.remaining(worker.metadata().creationTimestamp(), SETTLING) : Optional.empty();
    }

    /** Deletes a finished pod once it has been finished for this long. */
    public static PvcPlan replacingAfter(Duration pause, PvcPlan plan, PvcObservation seen, WorkerPod worker) {
        return seen.remaining(worker.endedAt(), pause).map(plan::recheckingIn).orElseGet(() -> plan.deleting(worker));
    }

    /** Returns whether the pod's Secret or ConfigMap is yet to be created, or seems to have been deleted. */
    public static boolean needsConfig(PvcObservation seen, WorkerPod worker, String receipt) {
        if (worker.metadata().isDeleting() || !(worker.lacksConfiguration() || worker.isPending())) {
            return false;
        }
        if (!seen.pvc().annotation(receipt).equals(worker.metadata().uid())) {
            return true;
        }
        return (worker.lacksConfiguration() || worker.warning().isPresent())
                && seen.remaining(worker.metadata().creationTimestamp(), CONFIG_PRESUMED_LOST)
                        .isEmpty();
    }

    public static PvcAction creatingConfig(
            PvcObservation seen, WorkerPod worker, String name, String receipt, PvcAction.PodConfig config) {
        return new PvcAction.CreatePodConfig(
                worker.pod(),
                seen.settings().labelled(Metadata.named(worker.metadata().namespace(), name)),
                receipt,
                config);
    }
}
