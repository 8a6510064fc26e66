package io.windlass.virt.vmclone;

import io.windlass.controller.Blocked;
import io.windlass.controller.Caches;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.kubevirt.clone.VmClone;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.snapshot.SnapshotMarks;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmRestore;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import io.windlass.kubevirt.snapshot.VmSnapshotContent;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.snapshot.Progress;
import io.windlass.virt.snapshot.SnapshotClasses;
import io.windlass.virt.snapshot.VmDisk;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Carries out VirtualMachineClones. It needs the snapshot and restore controllers. */
public final class CloneController {
    private CloneController() {}

    /** Adds the controller to a manager. */
    public static void register(Manager manager, int workers) {
        SnapshotClasses.declare(VmDisk.declare(manager.controller(VmClone.KIND)))
                .workers(workers)
                .owns(VmSnapshot.KIND)
                .owns(VmRestore.KIND)
                .references(VmSnapshot.KIND, clone -> clone.spec().source().nameIf(VmSnapshot.KIND))
                .references(
                        VmManifest.KIND, clone -> List.of(clone.spec().source().name(), clone.targetName()))
                .watches(VmSnapshotContent.KIND, CloneController::usersOfContent)
                .watches(Pvc.KIND, CloneController::makerOfPvc)
                .reconcile(CloneController::reconcile);
    }

    /** Clones are few and short-lived, so all of the namespace's are looked at. */
    private static List<ObjectKey> usersOfContent(VmSnapshotContent content, Caches caches) {
        return caches.list(VmClone.KIND, content.metadata().namespace()).stream()
                .filter(clone -> clone.snapshotName().equals(content.spec().virtualMachineSnapshotName()))
                .map(clone -> clone.metadata().key())
                .toList();
    }

    private static List<ObjectKey> makerOfPvc(Pvc pvc, Caches caches) {
        return caches
                .get(VmRestore.KIND, pvc.key().sibling(pvc.annotation(SnapshotMarks.RESTORE_NAME)))
                .flatMap(restore -> restore.metadata().controller())
                .filter(owner -> owner.is(VmClone.KIND))
                .map(owner -> pvc.key().sibling(owner.name()))
                .stream()
                .toList();
    }

    private static Result reconcile(VmClone clone, Context<VmClone> context) {
        CloneObservation seen = CloneObservation.of(clone, context);
        CloneAction action = ClonePlan.next(seen);
        List<VirtCondition> told = clone.status().conditions();
        Optional<Blocked> blocked = Blocked.attempt("CloneError", () -> action.apply(seen, context))
                .map(found -> Progress.steady(found, told));
        blocked.ifPresent(found -> announce(found, told, context));
        if (context.get(VmClone.KIND, context.key()).isEmpty()) {
            return Result.done();
        }
        CloneObservation after = CloneObservation.of(clone, context);
        VmClone reported = context.setStatus(
                blocked.map(found -> CloneReport.blocked(after, found)).orElseGet(() -> action.status(after)));
        // The clean-up waits for the outcome to be stored, or a restart would clone again.
        boolean hasEnded =
                !Objects.equals(reported.status().phase(), clone.status().phase())
                        && (reported.hasSucceeded() || reported.hasFailed());
        return hasEnded
                ? Result.after(Duration.ZERO)
                : blocked.map(Blocked::conclude).orElse(Result.done());
    }

    /** A clone is often applied together with its source, so waiting for that is no warning. */
    private static void announce(Blocked blocked, List<VirtCondition> told, Context<VmClone> context) {
        if (!blocked.reason().equals(ClonePlan.NO_SOURCE)) {
            blocked.announce(context, told);
        } else if (told.stream().noneMatch(blocked::isShownBy)) {
            context.record(Event.normal(blocked.reason(), blocked.message()));
        }
    }
}
