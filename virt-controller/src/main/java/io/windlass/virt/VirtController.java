package io.windlass.virt;

import io.windlass.daemon.Daemon;
import io.windlass.daemon.Host;
import io.windlass.kubevirt.core.KubeVirt;
import io.windlass.virt.config.ConfigSource;
import io.windlass.virt.config.ProcessSettings;
import io.windlass.virt.drain.EvacuationController;
import io.windlass.virt.drain.LegacyBudgets;
import io.windlass.virt.launcher.draft.LauncherOptions;
import io.windlass.virt.launcher.draft.PodPart;
import io.windlass.virt.metrics.VirtMetrics;
import io.windlass.virt.node.NodeController;
import io.windlass.virt.render.RenderCommand;
import io.windlass.virt.replicaset.ReplicaSetController;
import io.windlass.virt.support.RefusalController;
import io.windlass.virt.support.SwitchCheck;
import org.jspecify.annotations.Nullable;

/** Runs KubeVirt's VMs, VMIs, replica sets and migrations. */
public final class VirtController {
    private final LauncherOptions launcherOptions = new LauncherOptions();
    private final SyncOptions sync = new SyncOptions();
    private @Nullable ConfigSource config;

    private VirtController() {}

    /** Runs the daemon, or one of its commands. */
    public static void main(String[] args) {
        System.exit(daemon().run(args));
    }

    static Daemon daemon() {
        Daemon daemon = Daemon.named("virt-controller", "Runs KubeVirt's VMs, VMIs, replica sets and migrations.");
        return WorkloadControllers.addTo(new VirtController().withControllers(UpstreamFlags.addTo(daemon)));
    }

    private Daemon withControllers(Daemon daemon) {
        return daemon.options("Launcher pods", launcherOptions)
                .options("Running guests", sync)
                .command(new RenderCommand(System.in, VmControllers.FEATURES))
                .command(SwitchCheck.command(VmControllers.FEATURES.at(PodPart.class)))
                .prepare(this::prepare)
                .controller("vmi", 10, (host, workers) -> vms(host).vmis(host.manager(), workers))
                .controller("rs", 3, (host, workers) -> ReplicaSetController.register(host.manager(), workers))
                .controller("vm", 3, (host, workers) -> vms(host).vms(host.manager(), workers))
                .controller("migration", 3, (host, workers) -> vms(host).migrations(host.manager(), workers))
                .controller(
                        "evacuation",
                        3,
                        (host, workers) -> EvacuationController.register(host.manager(), config(host), workers))
                .controller("disruption-budget", 3, (host, workers) -> LegacyBudgets.register(host.manager(), workers))
                .controller("node", 3, (host, workers) -> NodeController.register(host.manager(), workers))
                .controller("unsupported", 1, (host, workers) -> RefusalController.register(host.manager(), workers));
    }

    private void prepare(Host host) {
        VmControllers.configureCaches(host.manager());
        host.manager().configureCache(KubeVirt.KIND, options -> options.inNamespace(host.ownNamespace()));
        ProcessSettings.follow(host.manager(), config(host), host::setTlsPolicy, host::setRequestRate);
        ConfigSource settings = config(host);
        host.healthField(
                "config-resource-version",
                () -> settings.resourceVersion(host.manager().caches()));
        VirtMetrics.register(host.manager(), config(host), host.ownNamespace());
    }

    private ConfigSource config(Host host) {
        if (config == null) {
            config = new ConfigSource(host.ownNamespace());
        }
        return config;
    }

    private VmControllers vms(Host host) {
        return new VmControllers(config(host), launcherOptions, sync.keys());
    }
}
