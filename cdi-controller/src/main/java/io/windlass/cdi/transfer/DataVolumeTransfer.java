package io.windlass.cdi.transfer;

import static io.windlass.cdi.transfer.TransferObservation.PVC_NAME;
import static io.windlass.cdi.transfer.TransferObservation.SOURCE;
import static io.windlass.cdi.transfer.TransferObservation.waitingFor;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CREATED_FOR;
import static io.windlass.kubevirt.cdi.CdiAnnotations.OBJECT_TRANSFER_NAME;
import static io.windlass.kubevirt.cdi.CdiAnnotations.POPULATED_FOR;
import static io.windlass.kubevirt.cdi.CdiAnnotations.PRE_POPULATED;

import io.windlass.cdi.action.Action;
import io.windlass.cdi.action.Waiting;
import io.windlass.cdi.storage.ObservedPvc;
import io.windlass.cdi.storage.StoredCopies;
import io.windlass.controller.Blocked;
import io.windlass.json.JsonObject;
import io.windlass.json.JsonView;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.cdi.DataVolume.Phase;
import io.windlass.kubevirt.cdi.ObjectTransfer;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.OwnerReference;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Moves a DataVolume: saves its definition, deletes it but not its PVC, has a child transfer move the PVC, and creates
 * a DataVolume that adopts that. If the transfer is deleted halfway, the DataVolume is created wherever the PVC ends
 * up.
 */
record DataVolumeTransfer(TransferObservation seen, Optional<JsonObject> storedSource) {
    /** A DataVolume's definition, as a view that loses no field. */
    record Definition(JsonObject json) implements JsonView {
        Metadata metadata() {
            return Metadata.of(json);
        }

        /** With {@code prePopulated}, it never creates a PVC of its own. */
        JsonObject movedTo(ObjectKey key) {
            Metadata metadata = StoredCopies.movedTo(key, metadata())
                    .withAnnotation(OBJECT_TRANSFER_NAME, null)
                    .withAnnotation(PRE_POPULATED, key.name());
            return JsonObject.EMPTY.with("metadata", metadata.json()).with("spec", json.object("spec"));
        }
    }

    TransferStep plan() {
        return seen.saved().map(Definition::new).map(this::run).orElseGet(this::begin);
    }

    private TransferStep begin() {
        if (seen.isCancelled()) {
            return TransferStep.finishing(List.of());
        }
        DataVolume volume = seen.sourceVolume()
                .filter(found -> !found.metadata().isDeleting())
                .orElseThrow(() ->
                        waitingFor("the source DataVolume " + seen.transfer().sourceKey() + " to exist"));
        if (volume.phase() != Phase.SUCCEEDED) {
            throw waitingFor("the source DataVolume to succeed");
        }
        Pvc pvc = seen.movablePvc().pvc();
        seen.requireStartable(volume.metadata());
        return TransferStep.saving(
                Map.of(SOURCE, storedSource.orElseThrow().toString(), PVC_NAME, pvc.name()),
                PvcTransfer.admission(seen, pvc),
                new Action.SetMetadata<>(
                        DataVolume.KIND,
                        volume,
                        volume.metadata()
                                .withAnnotation(
                                        OBJECT_TRANSFER_NAME,
                                        seen.transfer().metadata().name())));
    }

    private TransferStep run(Definition saved) {
        DataVolume source = seen.sourceVolume()
                .filter(found -> found.metadata().uid().equals(saved.metadata().uid()))
                .orElse(null);
        if (source != null) {
            return leave(source);
        }
        Optional<Pvc> atSource = seen.sourcePvc().map(ObservedPvc::pvc);
        if (atSource.filter(pvc -> pvc.metadata().isControlledBy(saved.metadata()))
                .isPresent()) {
            throw waitingFor("the source PVC to lose its owner reference");
        }
        ObjectTransfer child = seen.child().orElse(null);
        if (child != null && child.isComplete()) {
            return adopting(saved, seen.targetPvc(), seen.targetVolume());
        }
        if (child != null) {
            if (seen.isCancelled() && !child.metadata().isDeleting()) {
                return TransferStep.doing(seen, new Action.Delete<>(ObjectTransfer.KIND, child));
            }
            Blocked state = Optional.ofNullable(child.status())
                    .flatMap(status -> status.conditions().stream().findFirst())
                    .map(Waiting::shownBy)
                    .orElse(Blocked.of(CdiReasons.PENDING, "Pending"));
            throw Blocked.of(
                            Waiting.needsAttention(state) && !state.reason().equals(ObjectTransfer.RUNNING)
                                    ? state.reason()
                                    : CdiReasons.PENDING,
                            "ObjectTransfer " + child.metadata().name() + " moves the PVC: " + state.message())
                    .exception();
        }
        // The child is deleted last, and one that was cancelled too late has moved the PVC all the same.
        if (atSource.isEmpty()
                && seen.targetPvc().filter(pvc -> wasCreatedFor(pvc, saved)).isPresent()) {
            return adopting(saved, seen.targetPvc(), seen.targetVolume());
        }
        return seen.isCancelled()
                ? adopting(saved, atSource, seen.sourceVolume())
                : TransferStep.doing(
                        seen, new Action.Create<>(ObjectTransfer.KIND, newChild(saved), CdiReasons.WRITE_REFUSED));
    }

    /** Orphaning leaves no moment in which the DataVolume could adopt its PVC again, and then take it along. */
    private TransferStep leave(DataVolume source) {
        if (source.metadata().isDeleting()) {
            throw waitingFor("the source DataVolume to go");
        }
        if (seen.isCancelled()) {
            // This write changes the resourceVersion, so a delete that is still on its way will conflict.
            return TransferStep.finishing(List.of(new Action.SetMetadata<>(
                    DataVolume.KIND, source, source.metadata().withAnnotation(OBJECT_TRANSFER_NAME, null))));
        }
        seen.requireFreeTarget();
        Pvc pvc = seen.movablePvc().pvc();
        return TransferStep.doing(
                seen,
                new Action.SetMetadata<>(
                        Pvc.KIND,
                        pvc,
                        pvc.metadata()
                                .withAnnotation(CREATED_FOR, source.metadata().uid())),
                new Action.DeleteOrphaning<>(DataVolume.KIND, source));
    }

    private TransferStep adopting(Definition saved, Optional<Pvc> found, Optional<DataVolume> volume) {
        Pvc pvc = found.orElse(null);
        if (pvc == null) {
            if (seen.isCancelled()) {
                return TransferStep.finishing(List.of());
            }
            throw Blocked.of(CdiReasons.CLAIM_LOST, "The PVC was deleted during the transfer")
                    .exception();
        }
        if (!pvc.annotation(POPULATED_FOR).equals(pvc.name())) {
            return TransferStep.doing(
                    seen,
                    new Action.SetMetadata<>(Pvc.KIND, pvc, pvc.metadata().withAnnotation(POPULATED_FOR, pvc.name())));
        }
        if (volume.isEmpty()) {
            return TransferStep.doing(
                    seen,
                    new Action.Create<>(DataVolume.KIND.raw(), saved.movedTo(pvc.key()), CdiReasons.WRITE_REFUSED));
        }
        if (volume.get().phase() != Phase.SUCCEEDED) {
            throw waitingFor("DataVolume " + pvc.key() + " to adopt its PVC");
        }
        return TransferStep.finishing(
                seen.child().<Action>map(child -> new Action.Delete<>(ObjectTransfer.KIND, child)).stream()
                        .toList());
    }

    private static boolean wasCreatedFor(Pvc pvc, Definition saved) {
        return pvc.annotation(CREATED_FOR).equals(saved.metadata().uid())
                || pvc.annotation(POPULATED_FOR).equals(pvc.name());
    }

    private ObjectTransfer newChild(Definition saved) {
        ObjectTransfer parent = seen.transfer();
        ObjectTransfer.Source source = new ObjectTransfer.Source(
                Pvc.KIND.resource().kind(),
                saved.metadata().namespace(),
                saved.metadata().name(),
                Map.of());
        return new ObjectTransfer(
                Metadata.named(TransferObservation.childName(parent))
                        .withOwner(OwnerReference.controlling(ObjectTransfer.KIND, parent.metadata())),
                new ObjectTransfer.Spec(
                        source,
                        new ObjectTransfer.Target(
                                parent.targetKey().namespace(),
                                parent.targetKey().name()),
                        parent.metadata().name()),
                null);
    }
}
