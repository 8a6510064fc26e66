package io.windlass.virt.export;

import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import io.windlass.controller.Blocked;
import io.windlass.controller.Caches;
import io.windlass.controller.Context;
import io.windlass.controller.ControllerBuilder;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.kubevirt.core.PvcUse;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.csi.VolumeSnapshot;
import io.windlass.kubevirt.export.ExportSettings;
import io.windlass.kubevirt.export.ProxyRoute;
import io.windlass.kubevirt.export.VmExport;
import io.windlass.kubevirt.k8s.ControllerRevision;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import io.windlass.kubevirt.snapshot.VmSnapshotContent;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.snapshot.Progress;
import io.windlass.virt.snapshot.VmDisk;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Serves VirtualMachineExports. Guests are watched, so an exporter is stopped as soon as one may write. Pods are
 * polled: exports are few, and a cache of every pod in the cluster would cost far more.
 */
public final class ExportController {
    private static final Duration SHORTEST_POLL = Duration.ofSeconds(1);
    private static final Duration LONGEST_POLL = Duration.ofSeconds(20);

    private final ExportSetup setup;

    private ExportController(ExportSetup setup) {
        this.setup = setup;
    }

    /** Adds the controller to a manager. */
    public static void register(Manager manager, ExportSetup setup, int workers) {
        ExportController exports = new ExportController(setup);
        ControllerBuilder<VmExport> controller = manager.controller(VmExport.KIND);
        for (Kind<ProxyRoute> kind : List.of(ProxyRoute.INGRESS, ProxyRoute.ROUTE)) {
            manager.configureCache(
                    kind, options -> options.inNamespace(setup.ownNamespace()).absentIfForbidden());
            controller.optional(kind).lazy(kind);
        }
        VmDisk.declare(controller)
                .workers(workers)
                .owns(Pvc.KIND)
                .references(Pvc.KIND, export -> export.spec().source().nameIf(Pvc.KIND))
                .references(VmManifest.KIND, export -> export.spec().source().nameIf(VmManifest.KIND))
                .references(VmSnapshot.KIND, export -> export.spec().source().nameIf(VmSnapshot.KIND))
                .index(ExportSource.WRITERS)
                .watches(VirtualMachineInstance.KIND, ExportController::touchedBy)
                .wakesOnlyFor(
                        VirtualMachineInstance.KIND,
                        vmi -> List.of(vmi.isFinal(), vmi.spec().pvcUses()))
                .optional(VmSnapshot.KIND)
                .optional(VmSnapshotContent.KIND)
                .optional(VolumeSnapshot.KIND)
                .lazy(VolumeSnapshot.KIND)
                .optional(ExportSettings.KIND)
                .reads(ControllerRevision.KIND)
                .reconcile(exports::reconcile);
    }

    /** Returns the exports that have a volume which the guest uses, or the guest's own VM as their source. */
    private static List<ObjectKey> touchedBy(VirtualMachineInstance vmi, Caches caches) {
        List<VmExport> exports = caches.list(VmExport.KIND, vmi.metadata().namespace());
        if (exports.isEmpty()) {
            return List.of();
        }
        Set<String> names = Sets.newHashSet(vmi.metadata().name());
        for (PvcUse use : vmi.spec().pvcUses()) {
            names.add(use.pvcName());
            VmDisk.vmsNaming(vmi.metadata().key().sibling(use.pvcName()), caches)
                    .forEach(vm -> names.add(vm.name()));
        }
        return exports.stream()
                .filter(export -> names.contains(export.spec().source().name()))
                .map(export -> export.metadata().key())
                .toList();
    }

    private Result reconcile(VmExport export, Context<VmExport> context) {
        ExportObservation seen = ExportObservation.of(export, setup.ownNamespace(), context);
        ExportAction action = ExportPlan.next(seen);
        List<VirtCondition> told = export.status().conditions();
        Optional<Blocked> failure = Blocked.attempt("ExportError", () -> action.apply(seen, context, setup));
        Optional<Blocked> blocked = failure.or(seen.source()::obstacle).map(found -> Progress.steady(found, told));
        blocked.ifPresent(found -> found.announce(context, told));
        if (context.get(VmExport.KIND, context.key())
                .filter(stored -> !stored.metadata().isDeleting())
                .isEmpty()) {
            return Result.done();
        }
        context.setStatus(ExportReport.of(seen, !action.advances(), blocked));
        if (failure.filter(Blocked::needsRetry).isPresent()) {
            return failure.get().conclude();
        }
        return Result.after(action.advances() && failure.isEmpty() ? Duration.ZERO : untilNextPoll(seen));
    }

    /** A pod is looked at often while it is new or going, and seldom once it serves. */
    private static Duration untilNextPoll(ExportObservation seen) {
        Duration poll = seen.pod()
                .filter(pod -> !ExporterPod.isReady(pod))
                .map(pod -> Duration.between(
                                pod.metadata()
                                        .deletionTimestamp()
                                        .orElse(pod.metadata().creationTimestamp()),
                                seen.now())
                        .dividedBy(4))
                .map(wait -> Comparators.min(Comparators.max(wait, SHORTEST_POLL), LONGEST_POLL))
                .orElse(LONGEST_POLL);
        return seen.expiry()
                .map(expiry -> Comparators.min(poll, Duration.between(seen.now(), expiry)))
                .orElse(poll);
    }
}
