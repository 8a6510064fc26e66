package io.windlass.virt.vmi;

import io.windlass.controller.Blocked;
import io.windlass.kubevirt.core.VirtReasons;
import io.windlass.virt.launcher.draft.Purpose;
import io.windlass.virt.pods.LauncherPod;
import io.windlass.virt.status.KnownPhrases;
import io.windlass.virt.storage.Backing;
import java.util.List;
import java.util.Optional;

/** Decides which of a VMI's pods are made and deleted. */
final class PodPlan {
    private PodPlan() {}

    static List<PodAction> decide(VmiObservation seen) {
        if (seen.isDeleting()) {
            return seen.pods().stream().flatMap(pod -> removal(pod).stream()).toList();
        }
        if (seen.pods().isEmpty()) {
            return creation(seen).stream().toList();
        }
        if (seen.boot() instanceof BootGuard.Verdict.Yield) {
            return seen
                    .launcher()
                    .filter(pod -> !pod.isDown())
                    .<PodAction>map(pod -> new PodAction.Delete(pod, false))
                    .stream()
                    .toList();
        }
        boolean stillProvisioning =
                seen.phase().isUnprocessed() && seen.launcher().isEmpty() && seen.needsConsumer();
        if (stillProvisioning || seen.phase().isFinal()) {
            return List.of();
        }
        return seen.temporaryPods().stream()
                .filter(LauncherPod::hasGraceLeft)
                .<PodAction>map(pod -> new PodAction.Delete(pod, true))
                .toList();
    }

    /** Returns why a VMI that has no pod yet gets none, if its user should know. */
    static Optional<Blocked> obstacle(VmiObservation seen) {
        if (!seen.phase().isUnprocessed()
                || seen.isDeleting()
                || seen.launcher().isPresent()) {
            return Optional.empty();
        }
        return seen.refusal()
                .or(() -> missingPvc(seen))
                .or(seen.boot()::obstacle)
                .or(() -> seen.migrating()
                        ? Optional.of(Blocked.of(
                                VirtReasons.FAILED_CREATE, "A migration of an earlier VMI of this name has not ended"))
                        : Optional.empty());
    }

    private static Optional<Blocked> missingPvc(VmiObservation seen) {
        return seen.backings().stream()
                .filter(backing -> backing.state() == Backing.State.MISSING)
                .findFirst()
                .map(backing ->
                        seen.vmi().metadata().key().sibling(backing.use().pvcName()))
                .map(pvc -> Blocked.of(VirtReasons.FAILED_PVC_NOT_FOUND, KnownPhrases.awaitedPvc(pvc)));
    }

    /** A pod that is lost is never replaced, since the guest's memory went with it. */
    private static Optional<PodAction> creation(VmiObservation seen) {
        if (!seen.phase().isUnprocessed()
                || seen.hasFailedVolume()
                || obstacle(seen).isPresent()) {
            return Optional.empty();
        }
        return switch (BootGuard.contents(seen.backings())) {
            case READY -> Optional.of(new PodAction.Create(Purpose.FIRST));
            case NEEDS_CONSUMER -> Optional.of(new PodAction.Create(Purpose.TEMPORARY));
            case FILLING, MISSING -> Optional.empty();
        };
    }

    private static Optional<PodAction> removal(LauncherPod pod) {
        if (!pod.metadata().isDeleting()) {
            return Optional.of(new PodAction.Delete(pod, pod.isTemporary()));
        }
        // A pod that has ended since it was deleted need not wait for its node to confirm that.
        return pod.isFinished() && pod.hasGraceLeft() ? Optional.of(new PodAction.Delete(pod, true)) : Optional.empty();
    }
}
