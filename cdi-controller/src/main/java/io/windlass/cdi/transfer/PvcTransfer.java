package io.windlass.cdi.transfer;

import static io.windlass.cdi.transfer.TransferObservation.PV_NAME;
import static io.windlass.cdi.transfer.TransferObservation.PV_RECLAIM;
import static io.windlass.cdi.transfer.TransferObservation.SOURCE;
import static io.windlass.cdi.transfer.TransferObservation.waitingFor;
import static io.windlass.kubevirt.cdi.CdiAnnotations.EXTENDED_CLONE_TOKEN;
import static io.windlass.kubevirt.cdi.CdiAnnotations.FILLED;
import static io.windlass.kubevirt.cdi.CdiAnnotations.OBJECT_TRANSFER_NAME;
import static io.windlass.kubevirt.cdi.CdiAnnotations.POD_PHASE;

import com.google.common.collect.ImmutableMap;
import io.windlass.cdi.action.Action;
import io.windlass.cdi.pvc.PvcReport;
import io.windlass.cdi.storage.ObservedPvc;
import io.windlass.cdi.storage.PersistentVolume;
import io.windlass.cdi.storage.StoredCopies;
import io.windlass.controller.Blocked;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.cdi.ObjectTransfer;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Moves a PVC: saves its definition, sets its PV to Retain, deletes it, and creates it under the new key. If the
 * transfer is deleted halfway, the same steps create it under the old key.
 */
record PvcTransfer(TransferObservation seen) {
    private static final String RETAIN = "Retain";

    TransferStep plan() {
        return seen.saved().map(Pvc::new).map(this::run).orElseGet(this::begin);
    }

    /** Returns the PVC as it is created under another key. It names its PV, and the binder completes the rest. */
    static Pvc movedTo(ObjectKey key, Pvc saved) {
        Metadata metadata = StoredCopies.movedTo(key, saved.metadata());
        Metadata kept = new PvcReport(metadata)
                .withoutAll(annotation -> annotation.startsWith("pv.kubernetes.io/")
                        || List.of(OBJECT_TRANSFER_NAME, FILLED, EXTENDED_CLONE_TOKEN)
                                .contains(annotation))
                .metadata();
        // The mark FILLED holds the old UID. If it was the only sign of success, the moved PVC would be filled again.
        return Pvc.of(saved.hasAnnotation(FILLED) ? kept.withAnnotation(POD_PHASE, Pod.SUCCEEDED) : kept, saved.spec());
    }

    /**
     * Returns the check that the target's namespace exists, and that its quota and its webhooks would admit the PVC.
     */
    static Action admission(TransferObservation seen, Pvc pvc) {
        return new Action.DryRunCreate<>(Pvc.KIND, movedTo(seen.transfer().targetKey(), pvc));
    }

    private TransferStep begin() {
        if (seen.isCancelled()) {
            return TransferStep.finishing(List.of());
        }
        ObservedPvc source = seen.movablePvc();
        if (source.metadata()
                .controller()
                .filter(owner -> owner.is(DataVolume.KIND))
                .isPresent()) {
            throw Blocked.of(
                            CdiReasons.INVALID_REQUEST,
                            "The source PVC belongs to a DataVolume, which would fill a new one. Transfer the DataVolume")
                    .exception();
        }
        seen.requireStartable(source.metadata());
        PersistentVolume pv = source.pv().orElseThrow();
        Pvc pvc = source.pvc();
        return TransferStep.saving(
                Map.of(
                        SOURCE,
                        Pvc.of(pvc.metadata(), pvc.spec()).json().toString(),
                        PV_NAME,
                        pv.name(),
                        PV_RECLAIM,
                        pv.reclaimPolicy()),
                admission(seen, pvc),
                new Action.SetMetadata<>(
                        Pvc.KIND,
                        pvc,
                        pvc.metadata()
                                .withAnnotation(
                                        OBJECT_TRANSFER_NAME,
                                        seen.transfer().metadata().name())));
    }

    private TransferStep run(Pvc saved) {
        Optional<ObservedPvc> source =
                seen.sourcePvc().filter(found -> found.pvc().uid().equals(saved.uid()));
        PersistentVolume pv = seen.pv().orElse(null);
        if (pv == null) {
            if (seen.isCancelled()) {
                return TransferStep.finishing(List.of());
            }
            throw Blocked.of(
                            CdiReasons.CLAIM_LOST,
                            "PV " + seen.transfer().data().get(PV_NAME) + " no longer exists")
                    .exception();
        }
        String policy = seen.transfer().data().get(PV_RECLAIM);
        if (policy == null) {
            // Upstream's controller saves the policy in a step of its own.
            return TransferStep.saving(ImmutableMap.<String, String>builder()
                    .putAll(seen.transfer().data())
                    .put(PV_RECLAIM, pv.reclaimPolicy())
                    .buildOrThrow());
        }
        return source.map(found -> leave(found.pvc(), pv, policy)).orElseGet(() -> arrive(saved, pv, policy));
    }

    private TransferStep leave(Pvc source, PersistentVolume pv, String policy) {
        if (seen.isCancelled() && !source.metadata().isDeleting()) {
            // The PVC is edited first: that write conflicts if it has been deleted meanwhile, and makes a delete that
            // is still on its way conflict. The PV is written even if its policy is right, since a change to Retain may
            // still be on its way too.
            return TransferStep.finishing(List.of(
                    new Action.SetMetadata<>(
                            Pvc.KIND, source, source.metadata().withAnnotation(OBJECT_TRANSFER_NAME, null)),
                    pv.edit(stored -> stored.touched(true)),
                    pv.edit(stored -> stored.touched(false).withReclaimPolicy(policy))));
        }
        if (!pv.reclaimPolicy().equals(RETAIN)) {
            return TransferStep.doing(seen, pv.edit(stored -> stored.withReclaimPolicy(RETAIN)));
        }
        if (source.metadata().isDeleting()) {
            throw waitingFor("the source PVC to go");
        }
        seen.requireFreeTarget();
        return TransferStep.doing(
                seen, admission(seen, seen.movablePvc().pvc()), new Action.DeleteUnchanged<>(Pvc.KIND, source));
    }

    private TransferStep arrive(Pvc saved, PersistentVolume pv, String policy) {
        Optional<Pvc> arrived = Stream.concat(
                        seen.targetPvc().stream(), seen.sourcePvc().map(ObservedPvc::pvc).stream())
                .filter(pvc -> pvc.spec().volumeName().equals(pv.name()))
                .max(Comparator.comparing(pv::belongsTo));
        if (arrived.filter(pvc -> pvc.isBound() && pv.belongsTo(pvc)).isPresent()) {
            return TransferStep.finishing(List.of(pv.edit(stored -> stored.withReclaimPolicy(policy))));
        }
        boolean goesBack = seen.isCancelled() && !mayYetArrive(pv);
        ObjectKey key = arrived.map(Pvc::key)
                .orElse(goesBack ? seen.transfer().sourceKey() : seen.transfer().targetKey());
        boolean nameTaken = arrived.isEmpty()
                && (goesBack ? seen.sourcePvc().isPresent() : seen.targetPvc().isPresent());
        if (nameTaken) {
            throw Blocked.of(
                            CdiReasons.RESOURCE_EXISTS,
                            "PVC " + key + " is another PVC. The disk is kept on PV " + pv.name()
                                    + " until that is deleted"
                                    + (seen.isCancelled()
                                            ? ""
                                            : ", or until this transfer is deleted, which puts the source back"))
                    .exception();
        }
        boolean reserved = pv.claimRef().equals(Optional.of(key))
                && (!pv.isClaimed() || arrived.filter(pv::belongsTo).isPresent());
        if (!reserved) {
            if (pv.claimRef()
                    .filter(holder -> !holder.equals(seen.transfer().sourceKey())
                            && !holder.equals(seen.transfer().targetKey()))
                    .isPresent()) {
                throw Blocked.of(
                                CdiReasons.RESOURCE_EXISTS,
                                "PV " + pv.name() + " has been given to PVC "
                                        + pv.claimRef().orElseThrow())
                        .exception();
            }
            return TransferStep.doing(
                    seen, pv.edit(stored -> stored.withReclaimPolicy(RETAIN).reservedFor(key)));
        }
        if (arrived.isPresent()) {
            throw waitingFor("PVC " + key + " to be bound");
        }
        return TransferStep.doing(
                seen, new Action.Create<>(Pvc.KIND, movedTo(key, saved), CdiReasons.CREATING_CLAIM_FAILED));
    }

    /**
     * A create has no precondition, so one that timed out cannot be called off. It would leave a PVC that names the PV
     * in the target's namespace. So once it may have been sent, only a refusal turns the transfer back.
     */
    private boolean mayYetArrive(PersistentVolume pv) {
        ObjectTransfer.Status status = seen.transfer().status();
        return pv.claimRef().equals(Optional.of(seen.transfer().targetKey()))
                && (status == null || !ObjectTransfer.ERROR.equals(status.phase()));
    }
}
