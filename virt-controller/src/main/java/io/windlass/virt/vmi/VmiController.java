package io.windlass.virt.vmi;

import com.google.common.collect.Lists;
import io.windlass.client.Selection;
import io.windlass.controller.Blocked;
import io.windlass.controller.Context;
import io.windlass.controller.ControllerBuilder;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.kubevirt.cdi.CdiConfig;
import io.windlass.kubevirt.config.FeatureGate;
import io.windlass.kubevirt.core.PvcUse;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.core.VirtLabels;
import io.windlass.kubevirt.core.VirtReasons;
import io.windlass.kubevirt.core.VirtualMachine;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiMigration;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.Selector;
import io.windlass.virt.config.ConfigSource;
import io.windlass.virt.feature.Features;
import io.windlass.virt.feature.VmiFeature;
import io.windlass.virt.launcher.BackupHooks;
import io.windlass.virt.launcher.Launcher;
import io.windlass.virt.pods.LauncherPod;
import io.windlass.virt.pods.SyncedKeys;
import io.windlass.virt.storage.Backing;
import io.windlass.virt.support.VirtSupport;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Runs VMIs. */
public final class VmiController {
    private static final Kind<VirtualMachineInstance> KIND = VirtualMachineInstance.KIND;

    /** How often a VMI is looked at whose pod the cache does not show, since no change to that pod wakes it. */
    private static final Duration UNWATCHED_POD_PERIOD = Duration.ofSeconds(30);

    private final ConfigSource config;
    private final Launcher launcher;
    private final PodUpkeep upkeep;
    private final Manager manager;

    private final List<VmiFeature> features;

    private VmiController(
            Manager manager, ConfigSource config, Launcher launcher, SyncedKeys synced, Features features) {
        this.features = features.at(VmiFeature.class);
        this.manager = manager;
        this.config = config;
        this.launcher = launcher;
        this.upkeep = new PodUpkeep(synced);
    }

    /** Adds the controller to a manager. {@code synced} says what follows a VMI to its pod. */
    public static void register(
            Manager manager,
            ConfigSource config,
            Launcher launcher,
            SyncedKeys synced,
            Features features,
            int workers) {
        VmiController controller = new VmiController(manager, config, launcher, synced, features);
        ControllerBuilder<VirtualMachineInstance> builder = manager.controller(KIND)
                .named("virtualmachineinstance-controller")
                .workers(workers)
                .owns(LauncherPod.KIND)
                .index(StrayPods.BY_VMI_KEY)
                .optional(CdiConfig.KIND)
                .optional(VirtualMachine.KIND)
                .watches(VirtualMachine.KIND.raw(), (vm, caches) -> List.of(ObjectKey.of(vm)))
                .wakesOnlyFor(VirtualMachine.KIND, vm -> vm.metadata().uid())
                .optional(VmiMigration.KIND)
                .index(VmiMigration.BY_VMI)
                .watches(VmiMigration.KIND, (migration, caches) -> List.of(migration.vmiKey()))
                .wakesOnlyFor(VmiMigration.KIND, migration -> migration.phase().isActive())
                .whenDeleting(controller::reconcile)
                .whenGone((key, context) -> {
                    StrayPods.sweep(context, Metadata.EMPTY);
                    return Result.done();
                });
        BootGuard.declare(builder);
        controller.features.forEach(feature -> feature.declareOnVmis(builder));
        Backing.watch(
                builder,
                Backing.users(KIND, "pvcs", vmi -> Lists.transform(vmi.spec().pvcUses(), PvcUse::pvcName)));
        config.declareWaking(launcher.declare(builder), KIND).reconcile(controller::reconcile);
    }

    private Result reconcile(VirtualMachineInstance vmi, Context<VirtualMachineInstance> context) {
        VmiObservation before = observe(vmi, LauncherPod.allOf(vmi, context), context);
        boolean seemsLost = before.launcher().isEmpty() && !before.isDeleting() && Lifecycle.hasHadPod(before.phase());
        List<PodAction> actions = PodPlan.decide(before);
        Optional<Blocked> failure = Optional.empty();
        for (PodAction action : actions) {
            Optional<Blocked> blocked = action.apply(vmi, new PodMaker(launcher, config, features), context);
            failure = failure.or(() -> blocked);
        }
        // A feature may have written to the VMI before its pod was made.
        VirtualMachineInstance current = actions.isEmpty() ? vmi : context.update(stored -> stored);
        VmiObservation seen =
                before.with(current, seemsLost ? askServerForPods(vmi, context) : LauncherPod.allOf(vmi, context));
        if (Lifecycle.isHandOver(seen) && !Lifecycle.isHandOver(before)) {
            // The pod came up during this pass, or only the server shows it, so BootGuard has not judged the hand-over.
            seen = observe(current, seen.pods(), context);
        }
        Optional<Blocked> problem = failure.isPresent() ? failure : obstacle(seen);
        VirtualMachineInstance reported = report(seen, problem, context);
        seen.launcher().ifPresent(pod -> keepUp(pod, reported, context));
        StrayPods.sweep(context, vmi.metadata());
        return problem.map(Blocked::conclude)
                .orElse(seemsLost && seen.launcher().isPresent() ? Result.after(UNWATCHED_POD_PERIOD) : Result.done());
    }

    private static Optional<Blocked> obstacle(VmiObservation seen) {
        return PodPlan.obstacle(seen).or(() -> Lifecycle.obstacle(seen));
    }

    private static VmiObservation observe(
            VirtualMachineInstance vmi, List<LauncherPod> pods, Context<VirtualMachineInstance> context) {
        List<Backing> backings = Backing.of(vmi.spec(), context.key().namespace(), context);
        return new VmiObservation(
                vmi,
                pods,
                backings,
                BootGuard.judge(vmi, pods, backings, context),
                backings.isEmpty() ? Optional.empty() : context.get(CdiConfig.KIND, CdiConfig.KEY),
                VirtSupport.refusalOf(VirtSupport.VMI, vmi),
                context.byIndex(VmiMigration.BY_VMI, context.key().toString()).stream()
                        .anyMatch(migration -> migration.phase().isActive()),
                context.get(VirtualMachine.KIND, context.key())
                        .filter(vm -> vmi.metadata().isControlledBy(vm.metadata()))
                        .isPresent(),
                context.now());
    }

    /** Failing a VMI cannot be undone, and the cache may lag, or the pod have lost the label that it selects by. */
    private static List<LauncherPod> askServerForPods(VirtualMachineInstance vmi, Context<?> context) {
        Metadata metadata = vmi.metadata();
        Selection madeForIt =
                Selection.in(metadata.namespace()).labelled(Selector.of(Map.of(VirtLabels.CREATED_BY, metadata.uid())));
        return context.client().list(LauncherPod.KIND, madeForIt).stream()
                .filter(pod -> pod.metadata().isControlledBy(metadata))
                .toList();
    }

    private VirtualMachineInstance report(
            VmiObservation seen, Optional<Blocked> problem, Context<VirtualMachineInstance> context) {
        VmiReport report =
                new VmiReport(launcher.image(), config.current(context).isOn(FeatureGate.MEMORY_OVERHEAD_REPORT));
        VirtualMachineInstance next = withFeatures(report.next(seen, problem), seen, context);
        if (!next.equals(seen.vmi())) {
            requireKept(seen.vmi(), next, context.update(stored -> next));
        }
        Stream.concat(problem.stream(), VmiConditions.lateRefusal(seen).stream())
                .forEach(found -> announce(found, seen.vmi().status().conditions(), context));
        return next;
    }

    /** A VMI is often created just before its PVC, so that wait is no warning. */
    private static void announce(Blocked problem, List<VirtCondition> stored, Context<?> context) {
        if (!problem.reason().equals(VirtReasons.FAILED_PVC_NOT_FOUND)) {
            problem.announce(context, stored);
        } else if (stored.stream().noneMatch(problem::isShownBy)) {
            context.record(Event.normal(problem.reason(), problem.message()));
        }
    }

    private VirtualMachineInstance withFeatures(VirtualMachineInstance vmi, VmiObservation seen, Context<?> context) {
        LauncherPod pod = seen.launcher().orElse(null);
        if (pod == null || !vmi.status().phase().isHandedOver()) {
            return vmi;
        }
        VirtualMachineInstance next = vmi;
        for (VmiFeature feature : features) {
            next = new VirtualMachineInstance(
                    next.metadata(), next.spec(), feature.describeVmi(next, pod, context, seen.now()));
        }
        return next;
    }

    /** virt-api puts the old status back, and reports success, unless the writer is one of KubeVirt's accounts. */
    private void requireKept(VirtualMachineInstance before, VirtualMachineInstance sent, VirtualMachineInstance reply) {
        boolean moved = sent.status().phase() != before.status().phase()
                || sent.status().conditions().size()
                        != before.status().conditions().size();
        if (moved && reply.status().equals(before.status())) {
            manager.abort(
                    "the status that was written to VMI " + before.metadata().key()
                            + " was undone by an admission webhook. virt-api does that to every account but KubeVirt's own:"
                            + " run virt-controller as the service account kubevirt-controller");
        }
    }

    private void keepUp(LauncherPod pod, VirtualMachineInstance vmi, Context<?> context) {
        UnaryOperator<Metadata> fromRenderer =
                metadata -> BackupHooks.follow(metadata, vmi.metadata(), config.current(context))
                        .withAnnotations(pod.isUp() ? launcher.lateAnnotations(vmi, metadata, context) : Map.of());
        upkeep.patchFor(pod, vmi, fromRenderer, context.now())
                .ifPresent(patch -> context.patch(LauncherPod.KIND, pod, patch));
    }
}
