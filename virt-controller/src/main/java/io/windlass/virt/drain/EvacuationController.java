package io.windlass.virt.drain;

import static java.util.Objects.requireNonNull;

import io.windlass.client.DeleteOptions;
import io.windlass.controller.Blocked;
import io.windlass.controller.Caches;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.kubevirt.core.VirtReasons;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiMigration;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.config.ClusterConfig;
import io.windlass.virt.config.ConfigSource;
import io.windlass.virt.node.GuestNode;
import io.windlass.virt.pods.LauncherPod;
import io.windlass.virt.pods.Newcomers;
import java.util.List;

/**
 * Makes a migration for each VMI that is evicted or whose node has the drain taint. They are all made at once;
 * the migration controller keeps the limits, and spaces out attempts that fail.
 */
public final class EvacuationController {
    private final ConfigSource config;

    private EvacuationController(ConfigSource config) {
        this.config = config;
    }

    /** Adds the controller to the manager. */
    public static void register(Manager manager, ConfigSource config, int workers) {
        config.declareWaking(
                        Newcomers.ignoredBy(manager.controller(VirtualMachineInstance.KIND)),
                        VirtualMachineInstance.KIND)
                .named("evacuation-controller")
                .workers(workers)
                .index(GuestNode.VMIS)
                .index(VmiMigration.BY_VMI)
                .wakesOnlyFor(VirtualMachineInstance.KIND, Evacuation::relevantPart)
                .wakesOnlyFor(GuestNode.KIND, GuestNode::noScheduleTaints)
                .wakesOnlyFor(LauncherPod.KIND, LauncherPod::isFinished)
                .watches(GuestNode.KIND, EvacuationController::vmisOn)
                .watches(VmiMigration.KIND, (migration, caches) -> List.of(migration.vmiKey()))
                .owns(VmiMigration.KIND)
                .owns(LauncherPod.KIND)
                .reconcile(new EvacuationController(config)::reconcile);
    }

    private static List<ObjectKey> vmisOn(GuestNode node, Caches caches) {
        return caches.byIndex(GuestNode.VMIS, node.metadata().name()).stream()
                .map(vmi -> vmi.metadata().key())
                .toList();
    }

    private Result reconcile(VirtualMachineInstance vmi, Context<VirtualMachineInstance> context) {
        Evacuation evacuation = observe(vmi, context);
        evacuation.calledOff().forEach(migration -> withdraw(migration, context));
        if (evacuation.isDue()) {
            String name = context.childName("kubevirt-evacuation", Integer.toString(evacuation.nextAttempt()));
            create(evacuation.migration(name), context);
        }
        return Result.done();
    }

    private Evacuation observe(VirtualMachineInstance vmi, Caches caches) {
        ClusterConfig cluster = config.current(caches);
        boolean tainted = caches.get(
                        GuestNode.KIND, ObjectKey.named(vmi.status().nodeName()))
                .filter(node ->
                        node.noScheduleTaints().contains(cluster.migrations().nodeDrainTaintKey()))
                .isPresent();
        return new Evacuation(
                vmi,
                tainted,
                cluster.evictionStrategy(),
                caches.byIndex(VmiMigration.BY_VMI, vmi.metadata().key().toString()).stream()
                        .filter(migration -> migration.isFor(vmi.metadata()))
                        .toList(),
                LauncherPod.allOf(vmi, caches));
    }

    private static void create(VmiMigration wanted, Context<VirtualMachineInstance> context) {
        String name = wanted.metadata().name();
        Blocked.attempt(VirtReasons.FAILED_CREATE, () -> context.create(VmiMigration.KIND, wanted))
                .ifPresent(blocked -> {
                    blocked.announce(context, List.of());
                    throw requireNonNull(blocked.cause());
                });
        context.record(Event.normal(VirtReasons.SUCCESSFUL_CREATE, "Created Migration " + name));
    }

    /** The resourceVersion keeps this from cancelling a migration that has got further in the meantime. */
    private static void withdraw(VmiMigration migration, Context<VirtualMachineInstance> context) {
        DeleteOptions unchanged =
                DeleteOptions.STANDARD.ifVersion(migration.metadata().resourceVersion());
        if (context.delete(VmiMigration.KIND, migration, unchanged)) {
            context.record(Event.normal(
                    VirtReasons.SUCCESSFUL_DELETE,
                    "Deleted Migration " + migration.metadata().name() + ", since the VMI need not leave any more"));
        }
    }
}
