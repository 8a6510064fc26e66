package io.windlass.virt.migration;

import io.windlass.controller.Manager;
import io.windlass.kubevirt.api.InstanceMigration;
import io.windlass.kubevirt.api.InstanceReplicaSet;
import io.windlass.kubevirt.api.KubeVirt;
import io.windlass.kubevirt.api.MigrationPolicy;
import io.windlass.kubevirt.api.VirtualMachine;
import io.windlass.kubevirt.api.VirtualMachineInstance;
import io.windlass.resource.Kind;
import io.windlass.virt.config.ConfigSource;
import io.windlass.virt.drain.EvacuationController;
import io.windlass.virt.drain.LegacyBudgets;
import io.windlass.virt.instance.InstanceController;
import io.windlass.virt.launcher.Launcher;
import io.windlass.virt.launcher.LauncherOptions;
import io.windlass.virt.machine.MachineController;
import io.windlass.virt.metrics.MigrationMetrics;
import io.windlass.virt.node.GuestNode;
import io.windlass.virt.node.NodeController;
import io.windlass.virt.pods.LauncherPod;
import io.windlass.virt.pods.SyncedKeys;
import io.windlass.virt.replicaset.ReplicaSetController;
import java.util.List;

/** The controllers that take part in migrations, declared as the daemon declares them. */
public final class Wiring {
    static final List<Kind<?>> KINDS = List.of(
            VirtualMachineInstance.KIND,
            VirtualMachine.KIND,
            InstanceReplicaSet.KIND,
            InstanceMigration.KIND,
            MigrationPolicy.KIND,
            KubeVirt.KIND);

    private static final String IMAGE = "localhost/virt-launcher:v1.9.0";

    private Wiring() {}

    /** Declares the instance controller and those that move instances. */
    static ConfigSource declare(Manager manager) {
        ConfigSource config = new ConfigSource("kubevirt");
        Launcher launcher = new Launcher(LauncherOptions.withImage(IMAGE), config);
        LauncherPod.configureCache(manager);
        GuestNode.configureCache(manager);
        InstanceController.register(manager, config, launcher, SyncedKeys.STANDARD, 3);
        MigrationController.register(manager, config, launcher, 3);
        EvacuationController.register(manager, config, 3);
        NodeController.register(manager, 3);
        return config;
    }

    static void declareAll(Manager manager) {
        MachineController.register(manager, declare(manager), SyncedKeys.STANDARD, 3);
        ReplicaSetController.register(manager, 3);
        LegacyBudgets.register(manager, 3);
        MigrationMetrics.register(manager);
    }
}
