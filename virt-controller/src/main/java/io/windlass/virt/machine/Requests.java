package io.windlass.virt.machine;

import io.windlass.kubevirt.api.InstancePhase;
import io.windlass.kubevirt.api.MachineStatus.StateChangeRequest;
import io.windlass.kubevirt.api.RunStrategy;
import java.util.List;
import java.util.Optional;

/** Reads the queue of requests to start and stop that virt-api keeps in a machine's status. Only its head counts. */
final class Requests {
    private Requests() {}

    /** Returns the queue without the requests at its head that are fulfilled, or were meant for another instance. */
    static List<StateChangeRequest> pending(Observation seen) {
        if (isDeclinedRestart(seen)) {
            return List.of();
        }
        return seen.machine().status().requests().stream()
                .dropWhile(request -> isDone(request, seen))
                .toList();
    }

    /**
     * Returns the queue to store. A machine that reruns on failure asks itself for the start, and only then deletes
     * the failed instance: afterwards nothing else would tell a failure from a shutdown.
     */
    static List<StateChangeRequest> next(Observation seen) {
        List<StateChangeRequest> pending = pending(seen);
        boolean reruns = seen.strategy() == RunStrategy.RERUN_ON_FAILURE
                && seen.instanceIs(InstancePhase.FAILED)
                && seen.instance()
                        .filter(instance -> instance.metadata().isDeleting())
                        .isEmpty();
        return reruns && pending.isEmpty() ? List.of(StateChangeRequest.start()) : pending;
    }

    static Optional<StateChangeRequest> start(Observation seen) {
        return pending(seen).stream().findFirst().filter(StateChangeRequest::isStart);
    }

    static boolean asksToStop(Observation seen) {
        return pending(seen).stream()
                .findFirst()
                .filter(request -> !request.isStart())
                .isPresent();
    }

    /** Returns whether the stored queue ends in a stop, fulfilled or not. */
    static boolean endsInStop(Observation seen) {
        List<StateChangeRequest> stored = seen.machine().status().requests();
        return !stored.isEmpty() && !stored.get(stored.size() - 1).isStart();
    }

    /** Returns whether a guest is asked to restart that, once stopped, could not be started again. */
    static boolean isDeclinedRestart(Observation seen) {
        List<StateChangeRequest> stored = seen.machine().status().requests();
        return seen.refusal().isPresent()
                && stored.size() > 1
                && stored.get(1).isStart()
                && seen.liveInstance()
                        .filter(instance -> stored.get(0).stops(instance.metadata()))
                        .isPresent();
    }

    private static boolean isDone(StateChangeRequest request, Observation seen) {
        if (!request.isStart()) {
            return seen.instance()
                    .filter(instance -> request.stops(instance.metadata()))
                    .isEmpty();
        }
        // These keep an instance that has ended, so a start that waited for a live one would block the queue for ever.
        boolean keepsEnded = seen.strategy() == RunStrategy.MANUAL || seen.strategy() == RunStrategy.ONCE;
        return seen.instance()
                .filter(instance -> !instance.metadata().isDeleting() && (keepsEnded || !instance.isFinal()))
                .isPresent();
    }
}
