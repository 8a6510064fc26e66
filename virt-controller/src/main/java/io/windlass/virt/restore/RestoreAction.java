package io.windlass.virt.restore;

import io.windlass.client.ApiException;
import io.windlass.client.Client;
import io.windlass.client.RefusedException;
import io.windlass.client.RefusedException.Reason;
import io.windlass.controller.Blocked;
import io.windlass.controller.Context;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.instancetype.TypeRole;
import io.windlass.kubevirt.k8s.ControllerRevision;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.snapshot.SnapshotMarks;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmRestore;
import io.windlass.resource.OwnerReference;
import io.windlass.virt.snapshot.RevisionCopies;
import io.windlass.virt.snapshot.VirtApi;
import io.windlass.virt.snapshot.VmDisk;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One step of a restore. */
sealed interface RestoreAction
        permits RestoreAction.Rest,
                RestoreAction.Await,
                RestoreAction.Wait,
                RestoreAction.Fail,
                RestoreAction.RefuseTarget,
                RestoreAction.Begin,
                RestoreAction.StopTarget,
                RestoreAction.Lock,
                RestoreAction.Unlock,
                RestoreAction.Commit,
                RestoreAction.NoteOutgoing,
                RestoreAction.Switch,
                RestoreAction.AwaitLatePvc,
                RestoreAction.Release,
                VolumeAction,
                Completion {
    /** The reason under which the API server's verdict on the restored VM ends the restore. */
    String INVALID_VM = "InvalidRestoredVM";

    /** The reason for a failure, and for a write that was refused. */
    String ERROR = "VirtualMachineRestoreError";

    void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api);

    /** Returns when the next step may follow. */
    default Result result() {
        return Result.after(Duration.ZERO);
    }

    /** Returns the status once the step has been taken. */
    default VmRestore.Status status(RestoreObservation seen) {
        return RestoreReport.working(seen, "Restoring");
    }

    record Rest() implements RestoreAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {}

        @Override
        public Result result() {
            return Result.done();
        }
    }

    /** The storage is at work. */
    record Await(String what) implements RestoreAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {}

        @Override
        public Result result() {
            return Result.done();
        }

        @Override
        public VmRestore.Status status(RestoreObservation seen) {
            return RestoreReport.working(seen, what);
        }
    }

    record Wait(Blocked blocked) implements RestoreAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {
            throw blocked.exception();
        }
    }

    /** Only the status changes. The undoing follows from it. */
    record Fail(String why) implements RestoreAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {
            context.record(Event.warning(ERROR, why));
        }

        @Override
        public VmRestore.Status status(RestoreObservation seen) {
            return RestoreReport.failed(seen, why);
        }
    }

    /** The failure of a restore whose target is another VM than the one that was saved. */
    record RefuseTarget(String why) implements RestoreAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {
            new Fail(why).apply(seen, context, api);
        }

        @Override
        public VmRestore.Status status(RestoreObservation seen) {
            return RestoreReport.failedOnForeignTarget(seen, why);
        }
    }

    /** Has the API server try the restored VM and its PVCs in a dry run, and then records the PVCs' names. */
    record Begin() implements RestoreAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {
            Client dryRun = context.client().dryRun();
            failingIfInvalid(() -> {
                VmManifest vm = RestoredVm.of(seen);
                for (Map.Entry<TypeRole, RevisionCopy> copy : seen.revisions().entrySet()) {
                    vm = vm.withRevisionName(
                            copy.getKey(), copy.getValue().original().metadata().name());
                }
                if (seen.target().isEmpty()) {
                    dryRun.create(VmManifest.KIND, vm);
                } else if (seen.target().get().snapshotInProgress().isEmpty()) {
                    JsonObject unused = dryRun.put(VmManifest.KIND, vm.json());
                }
                seen.volumes().stream()
                        .filter(volume -> volume.pvc().isEmpty())
                        .forEach(volume -> tryOut(RestoredPvc.of(volume, seen), seen, dryRun));
            });
            seen.content()
                    .orElseThrow()
                    .missingDisks()
                    .forEach(disk -> context.record(Event.warning(
                            "PartialSnapshot", "The snapshot lacks volume " + disk.name() + ", which stays as it is")));
            if (seen.target().isPresent() && !seen.restore().spec().patches().isEmpty()) {
                context.record(Event.warning("PatchesIgnored", "spec.patches apply only to a new VM"));
            }
        }

        /** A guest is not stopped while a webhook refuses the PVCs. A stopped VM is locked, and waits for the webhook. */
        private static void tryOut(Pvc pvc, RestoreObservation seen, Client dryRun) {
            try {
                dryRun.create(Pvc.KIND, pvc);
            } catch (ApiException e) {
                if (e.is(Reason.INVALID)
                        || Blocked.by(ERROR, e).isQuota()
                        || seen.vmi().isPresent()) {
                    throw e;
                }
            }
        }

        @Override
        public VmRestore.Status status(RestoreObservation seen) {
            return RestoreReport.begun(seen);
        }
    }

    record StopTarget(Blocked meanwhile) implements RestoreAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {
            try {
                api.stop(context, seen.targetKey());
            } catch (RefusedException e) {
                // virt-api answers so if a stop has been asked for already.
                if (!e.is(Reason.CONFLICT)) {
                    throw e;
                }
            }
            throw meanwhile.retried().exception();
        }
    }

    /** Keeps the VM from starting, and ties the restore's life to it. */
    record Lock() implements RestoreAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {
            giveToTarget(seen, context);
            context.update(VmManifest.KIND, seen.target().orElseThrow(), vm -> vm.withRestoreInProgress(seen.name()));
        }
    }

    record Unlock() implements RestoreAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {
            context.update(VmManifest.KIND, seen.target().orElseThrow(), vm -> vm.withRestoreInProgress(""));
        }
    }

    /** Closes the way back. The write is refused if the restore has been deleted since it was read. */
    record Commit() implements RestoreAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {
            List<String> doomed = seen.volumes().stream()
                    .filter(RestoreVolume::needsTrial)
                    .map(RestoreVolume::pvcName)
                    .toList();
            if (!doomed.isEmpty() && !seen.isCommitted()) {
                requireStopped(seen, context);
                for (Pod pod : VmDisk.podsWithPvcs(seen.targetKey().namespace(), context.client())) {
                    if (!Collections.disjoint(pod.pvcNames(), doomed)) {
                        throw Blocked.of("VolumeInUse", "Pod " + pod.name() + " uses a PVC that is to be replaced")
                                .retried()
                                .exception();
                    }
                }
            }
            context.updateMetadata(
                    VmRestore.KIND,
                    seen.restore(),
                    metadata -> metadata.withAnnotation(SnapshotMarks.COMMITTED, metadata.uid()));
        }
    }

    /** Records the DataVolumes to delete, while the VM still names them. */
    record NoteOutgoing(List<String> dataVolumes) implements RestoreAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {}

        @Override
        public VmRestore.Status status(RestoreObservation seen) {
            return RestoreReport.retiring(seen, dataVolumes);
        }
    }

    /** Gives the VM its saved spec and its new disks in one write, or creates it. */
    record Switch() implements RestoreAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {
            for (RevisionCopy copy : seen.revisions().values()) {
                if (!copy.exists()) {
                    Optional<OwnerReference> owner =
                            seen.target().map(vm -> OwnerReference.controlling(VmManifest.KIND, vm.metadata()));
                    context.create(ControllerRevision.KIND, RevisionCopies.copy(copy.original(), copy.name(), owner));
                }
            }
            VmManifest restored = RestoredVm.of(seen);
            Runnable write = () -> {
                if (seen.target().isPresent()) {
                    requireStopped(seen, context);
                    context.update(VmManifest.KIND, seen.target().get(), unused -> restored);
                } else {
                    context.create(VmManifest.KIND, restored);
                }
            };
            if (seen.target().isPresent() && seen.isCommitted()) {
                write.run();
            } else {
                failingIfInvalid(write);
            }
        }
    }

    /** Holds up the deletion, since nothing would discard a PVC whose create lands after the restore has gone. */
    record AwaitLatePvc(Duration left) implements RestoreAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {}

        @Override
        public Result result() {
            return Result.after(left);
        }

        @Override
        public VmRestore.Status status(RestoreObservation seen) {
            return RestoreReport.working(seen, "Waiting for a PVC whose creation got no answer");
        }
    }

    /** Lets the deletion finish. */
    record Release() implements RestoreAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {
            context.updateMetadata(
                    VmRestore.KIND,
                    seen.restore(),
                    metadata -> metadata.withoutFinalizer(SnapshotMarks.RESTORE_FINALIZER));
        }

        @Override
        public Result result() {
            return Result.done();
        }
    }

    /** A VMI that was created just before the lock may not be in the cache yet. */
    static void requireStopped(RestoreObservation seen, Context<VmRestore> context) {
        if (seen.target().isPresent()
                && context.client()
                        .get(VirtualMachineInstance.KIND, seen.targetKey())
                        .isPresent()) {
            throw Blocked.of("RestoreTargetNotReady", "VM " + seen.targetKey().name() + " has been started")
                    .retried()
                    .exception();
        }
    }

    static void giveToTarget(RestoreObservation seen, Context<VmRestore> context) {
        OwnerReference target = OwnerReference.controlling(
                VmManifest.KIND, seen.target().orElseThrow().metadata());
        context.updateMetadata(
                VmRestore.KIND,
                seen.restore(),
                metadata ->
                        metadata.owners().isEmpty() && !metadata.isDeleting() ? metadata.withOwner(target) : metadata);
    }

    private static void failingIfInvalid(Runnable writes) {
        try {
            writes.run();
        } catch (RefusedException e) {
            throw e.is(Reason.INVALID) ? Blocked.of(INVALID_VM, e.getMessage()).exception() : e;
        }
    }
}
