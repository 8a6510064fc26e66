package io.windlass.cdi.claim;

import static io.windlass.kubevirt.cdi.CdiAnnotations.BOUND_CONDITION;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_FALLBACK_REASON;
import static io.windlass.kubevirt.cdi.CdiAnnotations.RUNNING_CONDITION;
import static io.windlass.kubevirt.cdi.CdiAnnotations.SOURCE_RUNNING_CONDITION;

import io.windlass.cdi.cluster.Claim;
import io.windlass.cdi.cluster.Fill;
import io.windlass.cdi.cluster.Hold;
import io.windlass.cdi.cluster.Warning;
import io.windlass.events.Event;
import io.windlass.kubevirt.cdi.CdiReasons;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The events that a change of a claim's annotations deserves. Being derived from the change, none is repeated. */
final class ClaimEvents {
    private ClaimEvents() {}

    static List<Event> between(Claim before, Claim after) {
        List<Event> events = new ArrayList<>(0);
        for (String condition : List.of(BOUND_CONDITION, RUNNING_CONDITION, SOURCE_RUNNING_CONDITION)) {
            after.holdIn(condition)
                    .filter(hold ->
                            hold.isTrouble() && !before.holdIn(condition).equals(Optional.of(hold)))
                    .map(hold -> Event.warning(reasonOf(hold, after), hold.message()))
                    .filter(event -> !events.contains(event))
                    .ifPresent(events::add);
        }
        if (after.has(CLONE_FALLBACK_REASON) && !before.has(CLONE_FALLBACK_REASON)) {
            events.add(Event.warning("TargetAlreadyBound", after.annotation(CLONE_FALLBACK_REASON)));
        }
        if (after.isFilled() && !before.isFilled()) {
            switch (after.fill()) {
                case IMPORT -> events.add(Event.normal("ImportSucceeded", "Import Successful"));
                case UPLOAD -> events.add(Event.normal("UploadSucceeded", "Upload Successful"));
                case CLONE -> events.add(Event.normal("CloneSucceeded", "Clone Complete"));
                case NONE -> {}
            }
        }
        return events;
    }

    /** The kubelet's own reasons stay the kubelet's: they are read back to explain a pod. */
    private static String reasonOf(Hold hold, Claim claim) {
        boolean importerFailed = claim.fill() == Fill.IMPORT
                && List.of(CdiReasons.ERROR, CdiReasons.CHECKSUM_ERROR).contains(hold.reason());
        if (importerFailed) {
            return "ErrImportFailed";
        }
        return Warning.isAboutStorage(hold.reason()) ? CdiReasons.STARTING_POD_FAILED : hold.reason();
    }
}
