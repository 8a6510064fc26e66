package io.windlass.cdi.pvc;

import static io.windlass.kubevirt.cdi.CdiAnnotations.BOUND_CONDITION;
import static io.windlass.kubevirt.cdi.CdiAnnotations.COPIED_CHECKPOINT;
import static io.windlass.kubevirt.cdi.CdiAnnotations.PRIME_PVC;
import static io.windlass.kubevirt.cdi.CdiAnnotations.RUNNING_CONDITION;
import static io.windlass.kubevirt.cdi.CdiAnnotations.SOURCE_RUNNING_CONDITION;

import io.windlass.cdi.action.Waiting;
import io.windlass.cdi.storage.PopulationMethod;
import io.windlass.cdi.storage.PvcConditions;
import io.windlass.cdi.storage.StorageWarning;
import io.windlass.controller.Blocked;
import io.windlass.events.Event;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.k8s.Pvc;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The events for a change of a PVC's annotations. They are derived from the change, so none is repeated. */
public final class PvcEvents {
    private PvcEvents() {}

    /** Returns the event for a warm import whose disk was lost. */
    public static Event checkpointsRestarted(String pvc) {
        return Event.warning(
                CdiReasons.CHECKPOINTS_RESTARTED,
                "What was copied for PVC " + pvc
                        + " is lost, so the import starts again at the first checkpoint. That fails if its snapshot has been deleted");
    }

    static List<Event> between(Pvc before, Pvc after) {
        Optional<PopulationMethod> method = PopulationMethod.of(after);
        String origin = after.metadata()
                .annotation(PRIME_PVC)
                .map(prime -> "[" + prime + "] : ")
                .orElse("");
        Stream<Event> troubles = Stream.of(BOUND_CONDITION, RUNNING_CONDITION, SOURCE_RUNNING_CONDITION)
                .flatMap(condition -> PvcConditions.blockedIn(after.metadata(), condition)
                        .filter(cause -> Waiting.needsAttention(cause)
                                && !PvcConditions.blockedIn(before.metadata(), condition)
                                        .equals(Optional.of(cause)))
                        .stream())
                .map(cause -> Event.warning(reasonOf(cause, method), origin + cause.message()));
        boolean succeeded = after.contents().isFilled() && !before.contents().isFilled();
        Stream<Event> restart = hasCopies(before) && !hasCopies(after) && !succeeded
                ? Stream.of(checkpointsRestarted(after.name()))
                : Stream.empty();
        return Stream.of(
                        troubles,
                        restart,
                        method
                                .filter(found -> succeeded)
                                .map(PopulationMethod::pvcSuccessEvent)
                                .map(event -> Event.normal(event.reason(), origin + event.message()))
                                .stream())
                .flatMap(Function.identity())
                .distinct()
                .toList();
    }

    private static boolean hasCopies(Pvc pvc) {
        return pvc.metadata().annotations().keySet().stream().anyMatch(key -> key.startsWith(COPIED_CHECKPOINT));
    }

    /** {@link StorageWarning} reads events with the kubelet's reasons back as causes, so ours must not use those. */
    private static String reasonOf(Blocked cause, Optional<PopulationMethod> method) {
        if (List.of(CdiReasons.ERROR, CdiReasons.CHECKSUM_ERROR).contains(cause.reason())) {
            return method.map(found -> "Err" + found.noun() + "Failed").orElse(cause.reason());
        }
        return StorageWarning.isAboutStorage(cause.reason()) ? CdiReasons.STARTING_POD_FAILED : cause.reason();
    }
}
