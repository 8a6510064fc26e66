package io.windlass.virt.restore;

import io.windlass.client.Client;
import io.windlass.client.RefusedException;
import io.windlass.client.RefusedException.Reason;
import io.windlass.controller.Blocked;
import io.windlass.controller.Context;
import io.windlass.kubevirt.cdi.CdiAnnotations;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.csi.VolumeSnapshot;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.snapshot.DataVolumeManifest;
import io.windlass.kubevirt.snapshot.SnapshotMarks;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmRestore;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.snapshot.VirtApi;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The steps of a restore that make or delete disks before the switch. */
sealed interface VolumeAction extends RestoreAction {
    record CreateTrials(List<RestoreVolume> volumes) implements VolumeAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {
            volumes.forEach(volume -> context.create(Pvc.KIND, RestoredPvc.trial(volume)));
        }
    }

    /** Deletes the PVCs that an in-place restore replaces. */
    record DeleteOld(List<RestoreVolume> volumes) implements VolumeAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {
            RestoreAction.requireStopped(seen, context);
            for (RestoreVolume volume : volumes) {
                ObjectKey source = seen.targetKey().sibling(volume.entry().volumeSnapshotName());
                if (context.client()
                        .get(VolumeSnapshot.KIND, source)
                        .filter(found -> found.isReady() && !found.metadata().isDeleting())
                        .isEmpty()) {
                    throw Blocked.of("SnapshotNotReady", "VolumeSnapshot " + source.name() + " is gone or not ready")
                            .retried()
                            .exception();
                }
            }
            for (RestoreVolume volume : volumes) {
                // Without this CDI would import the disk afresh as soon as its PVC has gone.
                volume.dataVolume()
                        .ifPresent(dataVolume -> context.updateMetadata(
                                DataVolume.KIND,
                                dataVolume,
                                metadata -> metadata.withAnnotation(CdiAnnotations.PRE_POPULATED, metadata.name())
                                        .withAnnotation(SnapshotMarks.RESTORE_NAME, seen.name())));
                context.delete(Pvc.KIND, volume.occupant().orElseThrow());
            }
        }
    }

    /** Notes on the restore that creates are under way. The note stays if one of them gets no answer. */
    record CreatePvcs(List<RestoreVolume> volumes) implements VolumeAction {
        /** The default of kube-apiserver's {@code --request-timeout}, after which it gives up a write. */
        private static final Duration LONGEST_CREATE = Duration.ofMinutes(1);

        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {
            List<Pvc> pvcs =
                    volumes.stream().map(volume -> RestoredPvc.of(volume, seen)).toList();
            String until = Long.toString(context.now().plus(LONGEST_CREATE).toEpochMilli());
            VmRestore noted = context.updateMetadata(
                    VmRestore.KIND,
                    seen.restore(),
                    metadata -> metadata.withAnnotation(SnapshotMarks.CREATING_UNTIL, until));
            Optional<Blocked> refused =
                    Blocked.attempt(ERROR, () -> pvcs.forEach(pvc -> create(pvc, context.client())));
            // An answer to this attempt says nothing of an earlier one.
            if (seen.pvcMayLandFor().isEmpty()) {
                context.updateMetadata(
                        VmRestore.KIND, noted, metadata -> metadata.withAnnotation(SnapshotMarks.CREATING_UNTIL, null));
            }
            if (refused.isPresent()) {
                throw refused.get().exception();
            }
        }

        private static void create(Pvc pvc, Client client) {
            try {
                client.create(Pvc.KIND, pvc);
            } catch (RefusedException e) {
                // Reading it brings it into the cache, and the next step judges whose it is.
                if (!e.is(Reason.ALREADY_EXISTS)
                        || client.get(Pvc.KIND, pvc.key()).isEmpty()) {
                    throw e;
                }
            }
        }
    }

    /** Each comes after its PVC, and says that it is filled, or CDI would import over the restored data. */
    record CreateDataVolumes(List<RestoreVolume> volumes) implements VolumeAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {
            if (!context.isServed(DataVolume.KIND)) {
                throw Blocked.of(
                                "RestoreDataVolumeCreateError",
                                "The VM has DataVolume templates, but CDI is not installed")
                        .retried()
                        .exception();
            }
            for (RestoreVolume volume : volumes) {
                // KubeVirt's own controller makes the PVC without the annotation, and gives it to the VM at first.
                Pvc pvc = context.updateMetadata(
                        Pvc.KIND,
                        volume.restored().orElseThrow(),
                        metadata -> metadata.withAnnotation(CdiAnnotations.POPULATED_FOR, volume.pvcName())
                                .withoutOwner(seen.target()
                                        .map(vm -> vm.metadata().uid())
                                        .orElse("")));
                context.create(
                        DataVolumeManifest.KIND,
                        seen.templateOf(volume).orElseThrow().forFilled(pvc));
            }
        }
    }

    /** Deletes the trials, and these restored disks, which no VM has got. */
    record Discard(List<RestoreVolume> volumes) implements VolumeAction {
        @Override
        public void apply(RestoreObservation seen, Context<VmRestore> context, VirtApi api) {
            if (context.client()
                    .get(VmManifest.KIND, seen.targetKey())
                    .filter(vm -> seen.restore().hasMarked(vm.metadata()))
                    .isPresent()) {
                return;
            }
            for (RestoreVolume volume : volumes) {
                volume.dataVolume()
                        .filter(made -> made.metadata()
                                .annotation(SnapshotMarks.RESTORE_NAME)
                                .equals(Optional.of(seen.name())))
                        .ifPresent(made -> context.delete(DataVolume.KIND, made));
                context.delete(Pvc.KIND, volume.restored().orElseThrow());
            }
            deleteTrials(seen, context);
        }
    }

    static void deleteTrials(RestoreObservation seen, Context<VmRestore> context) {
        seen.volumes().forEach(volume -> volume.trial().ifPresent(trial -> context.delete(Pvc.KIND, trial)));
    }
}
