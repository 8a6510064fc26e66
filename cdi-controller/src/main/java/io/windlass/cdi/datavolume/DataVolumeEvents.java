package io.windlass.cdi.datavolume;

import static io.windlass.kubevirt.cdi.CdiAnnotations.CURRENT_CHECKPOINT;
import static io.windlass.kubevirt.cdi.CdiAnnotations.EXTERNAL_POPULATION;

import io.windlass.cdi.action.Waiting;
import io.windlass.cdi.pvc.PvcEvents;
import io.windlass.cdi.storage.PopulationMethod;
import io.windlass.controller.Blocked;
import io.windlass.events.Event;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.cdi.DataVolume.Phase;
import io.windlass.kubevirt.k8s.Pvc;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The events for a change of a DataVolume's status. They are derived from the change, so none is repeated. */
final class DataVolumeEvents {
    private DataVolumeEvents() {}

    static List<Event> between(DataVolume before, DataVolume after, Optional<Pvc> pvc) {
        Stream<Event> conditions = Stream.of(DataVolume.BOUND, DataVolume.RUNNING)
                .flatMap(type -> ofCondition(type, causeIn(before, type), causeIn(after, type)).stream());
        Optional<Event> phase = pvc.filter(present -> before.phase() != after.phase())
                .flatMap(present -> ofPhase(before, after, present));
        return Stream.of(
                        ofDeletedPvc(before, after).filter(event -> pvc.isEmpty()).stream(), conditions, phase.stream())
                .flatMap(Function.identity())
                .distinct()
                .toList();
    }

    private static Optional<Event> ofDeletedPvc(DataVolume before, DataVolume after) {
        String name = after.metadata().name();
        if (before.phase() == Phase.SUCCEEDED && after.phase() != Phase.SUCCEEDED) {
            return Optional.of(
                    Event.warning(
                            CdiReasons.PVC_DELETED,
                            "PVC " + name
                                    + " was deleted after it had been filled. A new one will not hold what was written to it since"));
        }
        boolean wasCopying = List.of(Phase.PAUSED, Phase.IMPORT_IN_PROGRESS).contains(before.phase())
                && !before.spec().checkpoints().isEmpty();
        return wasCopying && causeIn(after, DataVolume.BOUND).equals(DataVolumeStatus.NO_PVC)
                ? Optional.of(PvcEvents.checkpointsRestarted(name))
                : Optional.empty();
    }

    private static Optional<Event> ofCondition(String type, Blocked before, Blocked after) {
        if (after.equals(before)) {
            return Optional.empty();
        }
        if (Waiting.needsAttention(after)) {
            return Optional.of(Event.warning(after.reason(), after.message()));
        }
        boolean worthTelling = type.equals(DataVolume.BOUND)
                ? !after.equals(DataVolumeStatus.NO_PVC)
                : List.of(CdiReasons.SOURCE_NOT_READY, CdiReasons.SIZE_DETECTION)
                        .contains(after.reason());
        return worthTelling ? Optional.of(Event.normal(after.reason(), after.message())) : Optional.empty();
    }

    private static Optional<Event> ofPhase(DataVolume before, DataVolume after, Pvc pvc) {
        String name = pvc.name();
        String reason = after.phase().toString();
        return switch (after.phase()) {
            case IMPORT_IN_PROGRESS -> Optional.of(Event.normal(reason, "Import into " + name + " in progress"));
            case UPLOAD_READY -> Optional.of(Event.normal(reason, "Upload into " + name + " ready"));
            case CLONE_IN_PROGRESS,
                    SNAPSHOT_FOR_SMART_CLONE_IN_PROGRESS,
                    CLONE_FROM_SNAPSHOT_SOURCE_IN_PROGRESS,
                    CSI_CLONE_IN_PROGRESS ->
                Optional.of(Event.normal(reason, "Cloning into " + pvc.key() + " in progress"));
            // Only for a pod that replaces a lost one. For the first, the event about the Bound condition is enough.
            case IMPORT_SCHEDULED, UPLOAD_SCHEDULED, CLONE_SCHEDULED ->
                Optional.of(Event.normal(reason, "A new worker pod for " + name + " is scheduled"))
                        .filter(event -> List.of(Phase.IMPORT_IN_PROGRESS, Phase.UPLOAD_READY, Phase.CLONE_IN_PROGRESS)
                                .contains(before.phase()))
                        .filter(event ->
                                !causeIn(after, DataVolume.RUNNING).reason().equals(CdiReasons.SCRATCH_REQUIRED));
            case PAUSED ->
                Optional.of(Event.normal(
                        "ImportPaused",
                        "Checkpoint " + pvc.annotation(CURRENT_CHECKPOINT) + " is copied into PVC " + name));
            case SUCCEEDED -> Optional.of(success(pvc));
            case FAILED ->
                Optional.of(
                        pvc.isLost()
                                ? Event.warning("ErrClaimLost", "PVC " + name + " has lost its PV")
                                : Event.warning("ImportFailed", "Failed to import into PVC " + name));
            default -> Optional.empty();
        };
    }

    private static Event success(Pvc pvc) {
        if (pvc.hasAnnotation(EXTERNAL_POPULATION)) {
            return Event.normal(
                    "ExternalPopulationSucceeded", "PVC " + pvc.name() + " was filled from its data source");
        }
        return PopulationMethod.of(pvc)
                .map(method -> Event.normal(method.noun() + "Succeeded", method.successOf(pvc)))
                .orElseGet(() -> Event.normal("ClaimAdopted", "PVC " + pvc.name() + " holds the disk already"));
    }

    private static Blocked causeIn(DataVolume volume, String type) {
        return volume.condition(type).map(Waiting::shownBy).orElse(Blocked.of("", ""));
    }
}
