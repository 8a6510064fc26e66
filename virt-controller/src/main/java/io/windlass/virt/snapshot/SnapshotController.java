package io.windlass.virt.snapshot;

import com.google.common.collect.Maps;
import io.windlass.cache.Index;
import io.windlass.controller.Blocked;
import io.windlass.controller.Caches;
import io.windlass.controller.Context;
import io.windlass.controller.ControllerBuilder;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.csi.VolumeSnapshot;
import io.windlass.kubevirt.instancetype.TypeRole;
import io.windlass.kubevirt.k8s.ControllerRevision;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.snapshot.FreezeState;
import io.windlass.kubevirt.snapshot.SnapshotMarks;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import io.windlass.kubevirt.snapshot.VmSnapshotContent;
import io.windlass.kubevirt.snapshot.VolumeBackup;
import io.windlass.resource.ObjectKey;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Takes VirtualMachineSnapshots. One key freezes, cuts, thaws and unlocks, so those steps cannot race each other. */
public final class SnapshotController {
    private static final Index<VmManifest> LOCKED = Index.by(
            VmManifest.KIND,
            "by-snapshot-lock",
            vm -> lockHolder(vm).map(ObjectKey::toString).orElse(""));

    private final VirtApi api;

    private SnapshotController(VirtApi api) {
        this.api = api;
    }

    /** Adds the controllers of snapshots and of their contents to a manager. */
    public static void register(Manager manager, VirtApi api, int workers) {
        SnapshotController snapshots = new SnapshotController(api);
        Function<VmSnapshot, List<String>> source = snapshot -> snapshot.hasSucceeded() || snapshot.hasFailed()
                ? List.of()
                : List.of(snapshot.spec().source().name());
        ControllerBuilder<VmSnapshot> controller = manager.controller(VmSnapshot.KIND)
                .workers(workers)
                .references(VmManifest.KIND, source)
                .references(VirtualMachineInstance.KIND, source)
                .index(LOCKED)
                .watches(
                        VmManifest.KIND, (vm, caches) -> lockHolder(vm).stream().toList())
                .watches(VmSnapshotContent.KIND, (content, caches) -> List.of(ContentController.snapshotKey(content)))
                .index(ContentController.BY_VOLUME_SNAPSHOT)
                .optional(VolumeSnapshot.KIND)
                .lazy(VolumeSnapshot.KIND)
                .watches(
                        VolumeSnapshot.KIND,
                        (changed, caches) -> snapshotsOf(changed.metadata().key(), caches))
                .watches(
                        Pvc.KIND,
                        (pvc, caches) -> Dependents.sourceOf(pvc)
                                .map(key -> snapshotsOf(key, caches))
                                .orElse(List.of()))
                .reads(ControllerRevision.KIND)
                .whenDeleting(snapshots::reconcile)
                .whenGone(snapshots::unlockAfter);
        Dependents.declare(controller);
        SnapshotClasses.declare(VmDisk.declare(controller)).reconcile(snapshots::reconcile);
        ContentController.register(manager, workers);
        manager.controller(VmManifest.KIND)
                .named("snapshot-source-controller")
                .workers(1)
                .wakesOnlyFor(VmManifest.KIND, SnapshotController::hasStrayFinalizer)
                .ignoresNew(VmManifest.KIND, vm -> !hasStrayFinalizer(vm))
                .whenDeleting(SnapshotController::dropStrayFinalizer)
                .reconcile(SnapshotController::dropStrayFinalizer);
    }

    /** A VM that was backed up during a snapshot comes back with the finalizer, and without the lock in its status. */
    private static boolean hasStrayFinalizer(VmManifest vm) {
        return vm.snapshotInProgress().isEmpty() && vm.metadata().finalizers().contains(SnapshotMarks.SOURCE_FINALIZER);
    }

    private static Result dropStrayFinalizer(VmManifest vm, Context<VmManifest> context) {
        if (hasStrayFinalizer(vm)) {
            SnapshotAction.Unlock.unlock(vm, context);
        }
        return Result.done();
    }

    private static Optional<ObjectKey> lockHolder(VmManifest vm) {
        return Optional.of(vm.snapshotInProgress())
                .filter(name -> !name.isEmpty())
                .map(vm.metadata().key()::sibling);
    }

    private static List<ObjectKey> snapshotsOf(ObjectKey volumeSnapshot, Caches caches) {
        return caches.byIndex(ContentController.BY_VOLUME_SNAPSHOT, volumeSnapshot.toString()).stream()
                .map(ContentController::snapshotKey)
                .toList();
    }

    private Result reconcile(VmSnapshot snapshot, Context<VmSnapshot> context) {
        if (!snapshot.metadata().isDeleting()) {
            context.updateMetadata(
                    VmSnapshot.KIND, snapshot, metadata -> metadata.withFinalizer(SnapshotMarks.SNAPSHOT_FINALIZER));
        }
        SnapshotObservation seen = observe(snapshot, context);
        SnapshotAction action = SnapshotPlan.next(seen);
        List<VirtCondition> told = snapshot.status().conditions();
        Optional<Blocked> blocked = Blocked.attempt("SnapshotError", () -> action.apply(seen, context, api))
                .map(found -> Progress.steady(found, told));
        blocked.ifPresent(found -> {
            boolean isNews =
                    told.stream().noneMatch(found.withReason(SnapshotReport.shownReason(found, seen))::isShownBy);
            if (isNews || found.cause() != null) {
                found.announce(context, List.of());
            }
        });
        if (!snapshot.metadata().isDeleting() || blocked.isPresent()) {
            context.setStatus(SnapshotReport.of(observe(snapshot, context), action.failure(), blocked));
        }
        if (blocked.isPresent()) {
            return blocked.get().needsRetry() ? blocked.get().conclude() : untilNextLimit(seen);
        }
        return action.advances() ? Result.after(Duration.ZERO) : untilNextLimit(seen);
    }

    private static Result untilNextLimit(SnapshotObservation seen) {
        return Stream.concat(seen.deadline().stream(), seen.content().flatMap(VmSnapshotContent::frozenUntil).stream())
                .filter(limit -> limit.isAfter(seen.now())
                        && !seen.snapshot().hasSucceeded()
                        && !seen.snapshot().hasFailed())
                .min(Comparator.naturalOrder())
                .map(limit -> Result.after(Duration.between(seen.now(), limit)))
                .orElse(Result.done());
    }

    /** A lock outlives its snapshot if somebody removes the finalizer, or a write of it lands late. */
    private Result unlockAfter(ObjectKey key, Context<ObjectKey> context) {
        for (VmManifest vm : context.byIndex(LOCKED, key.toString())) {
            if (context.client().get(VmSnapshot.KIND, key).isPresent()) {
                return Result.retry();
            }
            ObjectKey guest = vm.metadata().key();
            if (context.get(VirtualMachineInstance.KIND, guest)
                    .map(FreezeState::of)
                    .filter(state -> state.isFrozen() && state.isReachable())
                    .isPresent()) {
                api.thaw(context, guest);
            }
            SnapshotAction.Unlock.unlock(vm, context);
        }
        return Result.done();
    }

    private static SnapshotObservation observe(VmSnapshot snapshot, Context<?> caches) {
        ObjectKey source =
                snapshot.metadata().key().sibling(snapshot.spec().source().name());
        Optional<VmSnapshotContent> content =
                caches.get(VmSnapshotContent.KIND, source.sibling(snapshot.contentName()));
        Optional<VmManifest> vm = caches.get(VmManifest.KIND, source)
                .filter(found -> content.map(saved -> saved.vm()
                                        .metadata()
                                        .uid()
                                        .equals(found.metadata().uid()))
                                .orElse(true)
                        || found.snapshotInProgress().equals(snapshot.metadata().name()));
        Optional<VirtualMachineInstance> vmi = vm.flatMap(found -> caches.get(VirtualMachineInstance.KIND, source));
        List<VmDisk> disks = vm.map(found -> VmDisk.allOf(found, caches)).orElse(List.of());
        Stream<Pvc> pvcs = Stream.concat(
                disks.stream().flatMap(disk -> disk.pvc().stream()),
                content.stream().flatMap(saved -> saved.backups().stream()).map(VolumeBackup::persistentVolumeClaim));
        return new SnapshotObservation(
                snapshot,
                vm,
                vmi,
                disks,
                Maps.toMap(pvcs.map(Pvc::storageClass).iterator(), name -> SnapshotClasses.of(name, caches)),
                vm.map(found -> revisionsOf(found, vmi, caches)).orElse(Map.of()),
                content,
                content.map(saved -> ContentReport.volumeSnapshotsOf(saved, caches))
                        .orElse(List.of()),
                content.map(saved -> Dependents.of(snapshot, saved, caches)).orElse(List.of()),
                caches.now());
    }

    private static Map<String, ControllerRevision> revisionsOf(
            VmManifest vm, Optional<VirtualMachineInstance> vmi, Caches caches) {
        Function<String, Optional<ControllerRevision>> find =
                name -> caches.get(ControllerRevision.KIND, vm.metadata().key().sibling(name));
        Optional<ControllerRevision> start =
                vmi.flatMap(running -> find.apply(running.status().revisionName()));
        Stream<ControllerRevision> named = Stream.concat(
                        Stream.of(vm), start.map(revision -> vm.asRunning(revision, vmi.orElseThrow())).stream())
                .flatMap(each ->
                        Stream.of(TypeRole.values()).flatMap(field -> each.revisionName(field).flatMap(find).stream()));
        return Maps.uniqueIndex(
                Stream.concat(start.stream(), named).distinct().iterator(),
                revision -> revision.metadata().name());
    }
}
