package io.windlass.cdi.datavolume;

import static io.windlass.kubevirt.cdi.CdiAnnotations.BOUND_CONDITION;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMMEDIATE_BINDING;
import static io.windlass.kubevirt.cdi.CdiAnnotations.POD_PHASE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.POD_RESTARTS;
import static io.windlass.kubevirt.cdi.CdiAnnotations.RUNNING_CONDITION;
import static io.windlass.kubevirt.cdi.CdiAnnotations.SOURCE_RUNNING_CONDITION;
import static io.windlass.kubevirt.cdi.CdiAnnotations.STATIC_VOLUMES;

import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import io.windlass.cdi.action.KnownPhrases;
import io.windlass.cdi.action.Waiting;
import io.windlass.cdi.storage.CloneStage;
import io.windlass.cdi.storage.ObservedPvc;
import io.windlass.cdi.storage.PersistentVolume;
import io.windlass.cdi.storage.PopulationMethod;
import io.windlass.cdi.storage.Provenance;
import io.windlass.cdi.storage.PvcConditions;
import io.windlass.cdi.worker.ProgressMeters;
import io.windlass.cdi.worker.WorkerNames;
import io.windlass.controller.Blocked;
import io.windlass.controller.BlockedException;
import io.windlass.kubevirt.cdi.CdiCondition;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.cdi.DataVolume.Phase;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Conditions;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;

/** Works out a DataVolume's status. */
final class DataVolumeStatus {
    static final Blocked NO_PVC = Blocked.of(CdiReasons.NOT_FOUND, KnownPhrases.NO_PVC);

    /** The reasons why there is no PVC. They show in Bound and Ready, and the others in Running. */
    private static final Set<String> ABOUT_PVC = Set.of(
            CdiReasons.CLONE_WITHOUT_SOURCE,
            CdiReasons.CLAIM_NOT_VALID,
            CdiReasons.EXCEEDED_QUOTA,
            CdiReasons.CREATING_CLAIM_FAILED,
            CdiReasons.RESOURCE_EXISTS,
            CdiReasons.MARKED_FOR_DELETION,
            CdiReasons.NOT_FOUND);

    private static final Blocked NO_CAUSE = Blocked.of("", "");

    private DataVolumeStatus() {}

    /** Returns the status of a DataVolume that is blocked before its PVC can be filled. */
    static DataVolume.Status blocked(DataVolume volume, Blocked given, Instant now) {
        Blocked cause = volume.conditions().stream()
                .filter(given::isShownBy)
                .findFirst()
                .map(Waiting::shownBy)
                .orElse(given);
        boolean aboutPvc = ABOUT_PVC.contains(cause.reason());
        Phase phase = cause.reason().equals(CdiReasons.CLAIM_NOT_VALID) ? Phase.UNSET : Phase.PENDING;
        List<CdiCondition> conditions = merged(
                volume,
                phase,
                now,
                no(DataVolume.BOUND, aboutPvc ? cause : NO_PVC),
                no(DataVolume.READY, aboutPvc && !cause.reason().equals(CdiReasons.NOT_FOUND) ? cause : NO_CAUSE),
                no(DataVolume.RUNNING, aboutPvc ? NO_CAUSE : cause));
        return new DataVolume.Status(
                null, Strings.emptyToNull(phase.toString()), ProgressMeters.UNKNOWN, null, conditions);
    }

    /** Returns the status of a DataVolume with this PVC, whose worker pod has last reported this percentage. */
    static DataVolume.Status of(DataVolumeObservation seen, ObservedPvc observed, OptionalDouble percent) {
        Pvc pvc = observed.pvc();
        Optional<Blocked> wrongPv = wrongPv(seen, observed);
        if (wrongPv.isPresent()) {
            return blocked(seen.volume(), wrongPv.get(), seen.now());
        }
        boolean awaitsConsumer = awaitsConsumer(seen, pvc);
        Phase phase = phase(seen, pvc, awaitsConsumer);
        CdiCondition running = running(pvc);
        CdiCondition bound = bound(seen, observed, awaitsConsumer);
        List<CdiCondition> conditions =
                merged(seen.volume(), phase, seen.now(), bound, ready(phase, bound, running), running);
        Integer restarts = Optional.ofNullable(Ints.tryParse(pvc.annotation(POD_RESTARTS)))
                .filter(count -> count > 0)
                .orElse(null);
        return new DataVolume.Status(
                pvc.name(), phase.toString(), progress(seen.volume(), pvc, phase, percent), restarts, conditions);
    }

    private static CdiCondition ready(Phase phase, CdiCondition bound, CdiCondition running) {
        if (phase == Phase.SUCCEEDED) {
            return CdiCondition.of(DataVolume.READY, true, "", "");
        }
        if (running.isTrue()) {
            return no(DataVolume.READY, Blocked.of(CdiReasons.TRANSFER_RUNNING, ""));
        }
        return no(
                DataVolume.READY, CdiReasons.EXCEEDED_QUOTA.equals(bound.reason()) ? Waiting.shownBy(bound) : NO_CAUSE);
    }

    private static Optional<Blocked> wrongPv(DataVolumeObservation seen, ObservedPvc observed) {
        Pvc pvc = observed.pvc();
        if (!pvc.contents().hasExpectedData()
                && ((pvc.isLost() && pvc.metadata().isDeleting()) || observed.hasGivenUpPv())) {
            // Lost would make the DataVolume Failed, and with it a VMI that waits for the disk.
            return Optional.of(Blocked.of(
                    CdiReasons.PENDING, "PVC " + pvc.name() + " got a PV that may hold data, and will be made again"));
        }
        if (!pvc.contents().isFilledExternally()
                || !pvc.isBound()
                || pvc.contents().wasFilledAccordingTo(seen.volume())) {
            return Optional.empty();
        }
        PersistentVolume pv =
                observed.pv().filter(found -> found.belongsTo(pvc)).orElse(null);
        if (pv == null) {
            return Optional.of(Blocked.of(
                    CdiReasons.AWAITING_STORAGE, "Waiting for PV " + pvc.spec().volumeName()));
        }
        return Optional.of(
                        Blocked.of(
                                CdiReasons.VOLUME_NOT_EMPTY,
                                "PVC " + pvc.name() + " was bound to the free PV " + pv.name()
                                        + ", which its data source has not filled. Set that PV's reclaim policy to Retain, and delete the PVC"))
                .filter(cause -> Provenance.isChosenByBinder(pv, pvc));
    }

    private static Phase phase(DataVolumeObservation seen, Pvc pvc, boolean awaitsConsumer) {
        if (pvc.isLost() || pvc.contents().hasFailed()) {
            return Phase.FAILED;
        }
        if (pvc.contents().hasExpectedData()) {
            return Phase.SUCCEEDED;
        }
        if (pvc.contents().isPaused()) {
            return Phase.PAUSED;
        }
        if (awaitsConsumer) {
            // In PendingPopulation KubeVirt creates the guest's own pod, which would boot from a free PV if the
            // scheduler found one.
            return pvc.spec().source().isPresent() && !seen.freePvs().couldBind(pvc)
                    ? Phase.PENDING_POPULATION
                    : Phase.WAIT_FOR_FIRST_CONSUMER;
        }
        boolean handOver = PopulationMethod.usesHandOver(pvc);
        Optional<Phase> ofWorker = PopulationMethod.of(pvc)
                .filter(method -> pvc.hasAnnotation(POD_PHASE) && (handOver || pvc.isBound()))
                .map(method -> method.phaseOf(pvc));
        return CloneStage.of(pvc)
                .filter(stage -> handOver)
                .map(stage -> stage == CloneStage.HOST_CLONE ? ofWorker.orElse(Phase.CLONE_SCHEDULED) : stage.phase())
                .or(() -> ofWorker)
                .orElse(pvc.isBound() ? Phase.PVC_BOUND : Phase.PENDING);
    }

    private static boolean awaitsConsumer(DataVolumeObservation seen, Pvc pvc) {
        try {
            return seen.installation().awaitsConsumer(pvc);
        } catch (BlockedException noGatesYet) {
            return false;
        }
    }

    private static CdiCondition bound(DataVolumeObservation seen, ObservedPvc observed, boolean awaitsConsumer) {
        Pvc pvc = observed.pvc();
        String subject = "PVC " + pvc.name();
        boolean whole = pvc.contents().hasExpectedData();
        if (pvc.isLost()) {
            return no(DataVolume.BOUND, Blocked.of(CdiReasons.CLAIM_LOST, subject + " has lost its PV"));
        }
        if (pvc.metadata().isDeleting() && !whole) {
            return no(
                    DataVolume.BOUND,
                    Blocked.of(CdiReasons.MARKED_FOR_DELETION, subject + " is being deleted, and will be made again"));
        }
        // KubeVirt looks for a full quota here, whether it refused a PVC or a pod.
        Optional<Blocked> reported = PvcConditions.blockedIn(pvc.metadata(), BOUND_CONDITION)
                .or(() -> PvcConditions.blockedIn(pvc.metadata(), RUNNING_CONDITION)
                        .filter(cause -> cause.reason().equals(CdiReasons.EXCEEDED_QUOTA)))
                .filter(cause -> !whole);
        if (reported.isPresent()) {
            return no(DataVolume.BOUND, reported.get());
        }
        return pvc.isBound()
                ? CdiCondition.of(DataVolume.BOUND, true, CdiReasons.BOUND, subject + " Bound")
                : no(
                        DataVolume.BOUND,
                        Blocked.of(
                                CdiReasons.PENDING, subject + " Pending" + whyPending(seen, observed, awaitsConsumer)));
    }

    private static String whyPending(DataVolumeObservation seen, ObservedPvc observed, boolean awaitsConsumer) {
        Pvc pvc = observed.pvc();
        if (awaitsConsumer) {
            return ": waiting for a pod or a VM to use it"
                    + (pvc.contents().hasDataSource()
                            ? ""
                            : ". Annotate it with " + IMMEDIATE_BINDING + " to fill it now");
        }
        if (pvc.storageClass().isEmpty()) {
            return ": it has no storage class, so it waits for a matching PV";
        }
        if (seen.installation().storage().storageClass(pvc.storageClass()).isEmpty()) {
            return ": storage class " + pvc.storageClass() + " does not exist";
        }
        if (pvc.contents().namesPopulator()) {
            // Clients find the prime PVC by the brackets.
            return PopulationMethod.of(pvc).equals(Optional.of(PopulationMethod.CLONE))
                    ? ": it is bound once its disk is whole"
                    : " and [" + WorkerNames.prime(pvc) + "] is filled in its place";
        }
        return pvc.spec()
                .source()
                .map(source -> ": waiting for " + source.kind() + " " + source.name() + " to fill it"
                        + observed.warning()
                                .map(warning -> ": " + warning.message())
                                .orElse(""))
                .orElse(": waiting for a PV of storage class " + pvc.storageClass());
    }

    /** A copy runs while both of its pods do. */
    private static CdiCondition running(Pvc pvc) {
        Optional<Blocked> cause = PvcConditions.blockedIn(pvc.metadata(), RUNNING_CONDITION)
                .or(() -> PvcConditions.blockedIn(pvc.metadata(), SOURCE_RUNNING_CONDITION));
        if (cause.isPresent()) {
            return no(DataVolume.RUNNING, cause.get());
        }
        if (!pvc.contents().hasExpectedData()
                && !pvc.contents().needsFilling()
                && !pvc.contents().hasDataSource()
                && !pvc.hasAnnotation(STATIC_VOLUMES)) {
            return no(
                    DataVolume.RUNNING,
                    Blocked.of(
                            CdiReasons.INVALID_REQUEST,
                            "PVC " + pvc.name()
                                    + " has lost the annotations that name its source. Delete it to start again"));
        }
        boolean running = pvc.hasFlag(RUNNING_CONDITION);
        return CdiCondition.of(DataVolume.RUNNING, running, running ? CdiReasons.POD_RUNNING : "", "");
    }

    private static String progress(DataVolume volume, Pvc pvc, Phase phase, OptionalDouble percent) {
        if (phase == Phase.SUCCEEDED
                && PopulationMethod.of(pvc)
                        .filter(method -> !method.progressMetric(pvc).isEmpty())
                        .isPresent()) {
            return ProgressMeters.DONE;
        }
        boolean startedOver = volume.phase() == Phase.SUCCEEDED && phase != Phase.SUCCEEDED;
        return ProgressMeters.shown(
                Optional.ofNullable(volume.status())
                        .map(DataVolume.Status::progress)
                        .filter(shown -> !startedOver)
                        .orElse(ProgressMeters.UNKNOWN),
                percent);
    }

    private static CdiCondition no(String type, Blocked cause) {
        return CdiCondition.of(type, false, cause.reason(), cause.message());
    }

    private static List<CdiCondition> merged(DataVolume volume, Phase phase, Instant now, CdiCondition... wanted) {
        List<CdiCondition> conditions = volume.conditions();
        if (volume.phase() == Phase.SUCCEEDED && phase != Phase.SUCCEEDED) {
            conditions =
                    Conditions.set(conditions, CdiCondition.of(DataVolume.PREVIOUSLY_SUCCEEDED, true, "", ""), now);
        }
        for (CdiCondition condition : wanted) {
            conditions = Conditions.set(conditions, condition, now);
        }
        return conditions;
    }
}
