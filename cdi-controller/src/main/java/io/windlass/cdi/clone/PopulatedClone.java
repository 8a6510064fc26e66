package io.windlass.cdi.clone;

import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_ERROR;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_FALLBACK_REASON;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_PHASE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_REQUEST;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_TYPE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CONTENT_TYPE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.OWNER_UID;
import static io.windlass.kubevirt.cdi.CdiAnnotations.PERMISSIVE_CLONE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.PREALLOCATION_REQUESTED;
import static io.windlass.kubevirt.cdi.CdiAnnotations.PRIORITY_CLASS;
import static io.windlass.kubevirt.cdi.CdiAnnotations.RUNNING_CONDITION;
import static io.windlass.kubevirt.cdi.CdiAnnotations.SELECTED_NODE;

import com.google.common.base.Strings;
import io.windlass.cdi.action.Action;
import io.windlass.cdi.action.Waiting;
import io.windlass.cdi.populator.HandOver;
import io.windlass.cdi.pvc.IdlePods;
import io.windlass.cdi.pvc.PvcAction;
import io.windlass.cdi.pvc.PvcObservation;
import io.windlass.cdi.pvc.PvcPlan;
import io.windlass.cdi.pvc.PvcReport;
import io.windlass.cdi.pvc.Temporaries;
import io.windlass.cdi.storage.CloneStage;
import io.windlass.cdi.storage.CloneType;
import io.windlass.cdi.storage.ObservedPvc;
import io.windlass.cdi.storage.ObservedSnapshot;
import io.windlass.cdi.storage.ObservedSource;
import io.windlass.cdi.worker.WorkerNames;
import io.windlass.cdi.worker.WorkerPod;
import io.windlass.cdi.worker.WorkerPodBuilder;
import io.windlass.controller.Blocked;
import io.windlass.json.Amount;
import io.windlass.kubevirt.cdi.CdiLabels;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.cdi.VolumeCloneSource;
import io.windlass.kubevirt.csi.VolumeSnapshot;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.k8s.PvcSpec;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * An authorized clone through a temporary PVC. The storage fills that from a snapshot or from the source PVC, or else
 * it is copied into like any other.
 *
 * @param snapshot the temporary snapshot of a source PVC
 * @param restore the temporary PVC from which a source snapshot is copied, and the idle pod
 */
record PopulatedClone(
        PvcObservation seen,
        HandOver handOver,
        ObservedSource source,
        Optional<VolumeCloneSource> populator,
        Optional<ObservedSnapshot> snapshot,
        SnapshotRestore restore) {
    static PvcReport at(CloneStage stage, PvcReport report) {
        return report.with(CLONE_PHASE, stage.toString()).with(CLONE_ERROR, null);
    }

    PvcPlan plan() {
        Optional<PvcPlan> inPlace = handOver.ifBoundElsewhere(this::copyingInPlace);
        if (inPlace.isPresent()) {
            return inPlace.get();
        }
        Optional<ObservedPvc> temporary = handOver.temporary();
        Optional<PvcPlan> waiting = temporary.isEmpty() ? handOver.ifTooEarly() : Optional.empty();
        if (waiting.isPresent()) {
            return waiting.get().reporting(report -> at(CloneStage.PENDING, report));
        }
        if (!target().hasAnnotation(CLONE_TYPE)) {
            CloneStrategy strategy = CloneStrategy.choose(
                    source,
                    target().spec(),
                    seen.storage().storageClass(target().storageClass()),
                    true,
                    seen.installation());
            return choosing(strategy.type(), strategy.fallback(), seen.report());
        }
        if (CloneType.of(target()) == CloneType.COPY) {
            return copy(temporary);
        }
        return temporary.map(this::finishStorageClone).orElseGet(this::beginStorageClone);
    }

    private PvcReport copyingInPlace(PvcReport report) {
        return new PvcReport(withOptions(source.reference().requestedBy(report.metadata())))
                .with(CLONE_TYPE, CloneType.COPY.toString())
                .with(CLONE_PHASE, null)
                .with(CLONE_ERROR, null)
                .with(
                        CLONE_FALLBACK_REASON,
                        "The target was bound to PV " + target().spec().volumeName()
                                + ", which does not hold the clone");
    }

    private static PvcPlan choosing(CloneType type, Optional<CloneStrategy.Fallback> fallback, PvcReport report) {
        return PvcPlan.of(report.with(CLONE_TYPE, type.toString())
                        .with(
                                CLONE_FALLBACK_REASON,
                                fallback.map(CloneStrategy.Fallback::summary).orElse(null)))
                .doing(fallback.<Action>map(why -> new Action.Announce(why.event())).stream()
                        .toList())
                .andAgain();
    }

    private PvcPlan copy(Optional<ObservedPvc> temporary) {
        if (temporary.filter(found -> found.pvc().contents().hasDataSource()).isPresent()) {
            // The storage failed to fill it, and the clone has fallen back to a copy.
            return withoutIdlePod(
                    PvcPlan.of(seen.report()).deleting(temporary.get().pvc()));
        }
        boolean needsSource =
                temporary.filter(found -> found.pvc().contents().isFilled()).isEmpty();
        Optional<PvcPlan> restoring = source.isSnapshot() && needsSource
                ? restore.ifPending(PvcPlan.of(at(CloneStage.RESTORE, seen.freshReport())), RUNNING_CONDITION)
                : Optional.empty();
        return restoring.orElseGet(() -> temporary
                .map(handOver::follow)
                .orElseGet(this::beginCopy)
                .reporting(report -> at(CloneStage.HOST_CLONE, report)));
    }

    private PvcPlan beginCopy() {
        // A snapshot's size was checked against the DataVolume. The restored PVC may be larger than the image in it.
        boolean knownToFit = source.isSnapshot() || target().hasAnnotation(PERMISSIVE_CLONE);
        Metadata metadata = withOptions(Temporaries.metadata(seen, beside(WorkerNames.temporaryPvc(target()))))
                .withAnnotation(
                        CLONE_REQUEST,
                        (source.isSnapshot() ? restore.key() : source.readyPvc().key()).toString())
                .withAnnotation(CONTENT_TYPE, target().contents().contentType())
                .withAnnotation(OWNER_UID, target().uid())
                .withAnnotation(PERMISSIVE_CLONE, knownToFit ? "true" : null);
        Pvc alike = handOver.temporaryFor(
                metadata, VolumeCloneSource.KIND.resource().kind());
        Pvc temporary = knownToFit ? alike : withRoomForSource(alike);
        return Temporaries.create(handOver.preparing(temporary), seen, new PvcAction.CreatePvc(temporary));
    }

    /** cdi-apiserver's webhook gives a PVC without a size that of its source, which leaves no room for a filesystem. */
    private Pvc withRoomForSource(Pvc temporary) {
        Amount image = seen.installation().usable(source.readyPvc().pvc());
        boolean lacksOnlyOverhead =
                target().metadata().label(CdiLabels.APPLY_STORAGE_PROFILE).isPresent()
                        && temporary.request().compareTo(image) >= 0
                        && seen.installation().usable(temporary).compareTo(image) < 0;
        PvcSpec spec = temporary.spec();
        return lacksOnlyOverhead
                ? temporary.withSpec(
                        spec.withRequest(seen.installation().overhead(spec).required(image)))
                : temporary;
    }

    private Metadata withOptions(Metadata pvc) {
        return populator
                .map(VolumeCloneSource::spec)
                .map(spec -> pvc.withAnnotation(
                                PREALLOCATION_REQUESTED,
                                Boolean.toString(seen.installation().preallocates(spec.preallocation())))
                        .withAnnotation(PRIORITY_CLASS, Strings.emptyToNull(spec.priorityClassName())))
                .orElse(pvc);
    }

    private PvcPlan beginStorageClone() {
        if (source.isSnapshot()) {
            ObservedSnapshot given = source.readySnapshot();
            requireFit(given.isBlock(), given.size().orElse(Amount.ZERO));
            return restoring(given);
        }
        if (CloneType.of(target()) == CloneType.CSI_CLONE) {
            Pvc pvc = idleSource();
            return createTemporary(PvcSpec.Source.of(Pvc.KIND, pvc.name()), pvc.capacity());
        }
        ObservedSnapshot taken =
                Temporaries.own(snapshot, ObservedSnapshot::metadata, seen).orElse(null);
        if (taken == null) {
            Action creation =
                    new Action.Create<>(VolumeSnapshot.KIND, snapshotOf(idleSource()), CdiReasons.SMART_CLONE_FAILED);
            return Temporaries.create(PvcPlan.of(seen.report()), seen, new PvcAction.Write(creation));
        }
        return taken.unready(CdiReasons.AWAITING_STORAGE)
                .map(cause -> waiting(CloneStage.SNAPSHOT, cause))
                .orElseGet(() -> restoring(taken));
    }

    private Pvc idleSource() {
        Pvc pvc = source.readyPvc().pvc();
        requireFit(pvc.spec().isBlock(), pvc.request());
        source.requireNoWriter();
        return pvc;
    }

    /**
     * The source may have grown or been replaced since the target was created. A larger PV would escape the target's
     * quota.
     */
    private void requireFit(boolean block, Amount size) {
        if (block != target().spec().isBlock()) {
            throw Blocked.of(
                            CdiReasons.INCOMPATIBLE_CLAIM,
                            "The " + source.reference() + " has another volume mode than the target")
                    .exception();
        }
        if (size.compareTo(target().request()) > 0) {
            throw Blocked.of(
                            CdiReasons.INCOMPATIBLE_CLAIM,
                            "The " + source.reference() + " needs " + size + ", and the target asks for "
                                    + target().request())
                    .exception();
        }
    }

    private VolumeSnapshot snapshotOf(Pvc pvc) {
        String snapshotClass = seen.storage()
                .storageClass(target().storageClass())
                .flatMap(seen.storage()::snapshotClass)
                .orElseThrow(() -> Blocked.of(
                                CdiReasons.SMART_CLONE_FAILED,
                                "Waiting for a VolumeSnapshotClass for storage class " + target().storageClass())
                        .exception());
        return new VolumeSnapshot(
                Temporaries.metadata(seen, beside(WorkerNames.temporarySnapshot(target()))),
                new VolumeSnapshot.Spec(new VolumeSnapshot.Source(pvc.name(), null), snapshotClass),
                null);
    }

    private PvcPlan restoring(ObservedSnapshot from) {
        return createTemporary(
                PvcSpec.Source.of(VolumeSnapshot.KIND, from.metadata().name()),
                from.size().orElse(target().request()));
    }

    /** Many drivers clone only at the source's own size, so the PVC grows afterwards. */
    private PvcPlan createTemporary(PvcSpec.Source from, Amount size) {
        Metadata metadata = Temporaries.metadata(seen, beside(WorkerNames.temporaryPvc(target())))
                .withAnnotation(SELECTED_NODE, Strings.emptyToNull(target().annotation(SELECTED_NODE)));
        Pvc temporary =
                Pvc.of(metadata, handOver.temporarySpec().withSource(from).withRequest(size));
        return Temporaries.create(handOver.preparing(temporary), seen, new PvcAction.CreatePvc(temporary));
    }

    private PvcPlan finishStorageClone(ObservedPvc temporary) {
        Pvc pvc = temporary.pvc();
        Optional<PvcPlan> leaving = handOver.ifUnusable(temporary)
                .or(() -> Temporaries.replacingIfMisbound(temporary, seen))
                .or(() -> fallingBack(temporary));
        if (leaving.isPresent()) {
            return withoutIdlePod(leaving.get());
        }
        if (!temporary.hasOwnPv()) {
            CloneStage stage =
                    CloneType.of(target()) == CloneType.CSI_CLONE ? CloneStage.CSI_CLONE : CloneStage.RESTORE;
            PvcPlan plan = waiting(stage, SnapshotRestore.waitFor(temporary, "be provisioned"))
                    .recheckingIn(Waiting.RECHECK);
            boolean needsPod =
                    !pvc.isBound() && seen.storage().bindsOnFirstUse(pvc) && !pvc.hasAnnotation(SELECTED_NODE);
            return needsPod ? withIdlePod(plan, pod -> pod.binding(pvc)) : plan;
        }
        Amount wanted = target().request();
        if (pvc.capacity().compareTo(wanted) < 0) {
            PvcPlan plan = waiting(CloneStage.PREPARE, SnapshotRestore.waitFor(temporary, "grow to " + wanted));
            return pvc.request().compareTo(wanted) < 0
                    ? plan.doing(new Action.Update<>(
                                    Pvc.KIND,
                                    pvc,
                                    stored -> stored.withSpec(stored.spec().withRequest(wanted))))
                            .andAgain()
                    : withIdlePod(plan, pod -> pod.writing(pvc));
        }
        return idlePod()
                .map(pod -> waiting(CloneStage.PREPARE, pod.terminating()).deleting(pod))
                .orElseGet(() -> handOver.handingOver(temporary));
    }

    /** Classes of one driver can lie in pools that cannot read each other, which shows only when provisioning fails. */
    private Optional<PvcPlan> fallingBack(ObservedPvc temporary) {
        String own = target().storageClass();
        if (!SnapshotRestore.hasFailed(temporary, seen)) {
            return Optional.empty();
        }
        boolean otherPool = source.pvc()
                        .filter(pvc -> !pvc.pvc().storageClass().equals(own))
                        .isPresent()
                || source.snapshot()
                        .filter(given -> !given.origin().map(Pvc::storageClass).equals(Optional.of(own))
                                && given.classesToRestoreIn(own, seen.storage()).size() > 1)
                        .isPresent();
        CloneStrategy.Fallback why = new CloneStrategy.Fallback(
                "IncompatibleStorageClasses",
                "The storage classes differ",
                "storage class " + own + " cannot provision from the " + source.reference());
        return otherPool
                ? Optional.of(
                        choosing(CloneType.COPY, Optional.of(why), SnapshotRestore.withFailedClass(seen.report(), own)))
                : Optional.empty();
    }

    private PvcPlan withIdlePod(PvcPlan plan, UnaryOperator<WorkerPodBuilder> use) {
        return idlePod()
                .map(pod -> IdlePods.follow(plan, seen, pod))
                .orElseGet(() -> Temporaries.create(
                        plan,
                        seen,
                        new PvcAction.CreatePod(use.apply(IdlePods.of(
                                        seen, Temporaries.metadata(seen, beside(WorkerNames.preparation(target())))))
                                .build())));
    }

    private PvcPlan withoutIdlePod(PvcPlan plan) {
        return idlePod().map(plan::deleting).orElse(plan);
    }

    private Optional<WorkerPod> idlePod() {
        return Temporaries.own(restore.idlePod(), WorkerPod::metadata, seen);
    }

    private PvcPlan waiting(CloneStage stage, Blocked cause) {
        return PvcPlan.of(at(stage, seen.freshReport()).blocked(cause));
    }

    private Pvc target() {
        return seen.pvc();
    }

    private ObjectKey beside(String name) {
        return source.key().sibling(name);
    }
}
