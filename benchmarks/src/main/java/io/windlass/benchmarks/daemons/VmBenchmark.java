package io.windlass.benchmarks.daemons;

import io.windlass.benchmarks.harness.Rounds;
import io.windlass.benchmarks.report.Measure;
import io.windlass.kubevirt.cdi.CdiCrds;
import io.windlass.kubevirt.crd.KubeVirtCrds;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Brings VMs that use features, and then a pool, to Ready. Our cdi-controller serves both sides, unmeasured. */
@Command(name = "vms", description = "virt-controller: VMs with an instance type, a DataVolume and a TPM; and a pool.")
public final class VmBenchmark implements Callable<Integer> {
    @Mixin
    private Rounds rounds = new Rounds();

    @Mixin
    private OurDaemons ours = new OurDaemons();

    @Option(
            names = "--peer",
            description = "A shell command that becomes the peer. It is given KUBECONFIG, PORT and REPLICA.")
    private @Nullable String peer;

    @Option(names = "--vms", description = "How many VMs there are (default: ${DEFAULT-VALUE}).")
    private int count = 500;

    @Option(names = "--fleets", split = ",", description = "Of ${COMPLETION-CANDIDATES} (default: ${DEFAULT-VALUE}).")
    private List<Fleet> fleets = List.of(Fleet.FEATURED, Fleet.POOL);

    @Override
    public Integer call() throws IOException {
        for (Fleet fleet : fleets) {
            rounds.alternate(ours.virtController().beside(peer), side -> {
                try (Arena arena = new Arena(rounds)) {
                    measure(arena, side, fleet);
                }
            });
        }
        rounds.publish("vms");
        return 0;
    }

    private void measure(Arena arena, Side side, Fleet fleet) {
        arena.plane.installCrds(KubeVirtCrds.all());
        arena.plane.installCrds(CdiCrds.all());
        arena.startDataPlane().registerAsVirtApi();
        arena.startCdi(ours.cdiController());

        Fleet.Cost cost = fleet.run(arena, side, count);

        Daemon daemon = cost.daemon();
        String title = count + " " + fleet.title + ": ";
        daemon.report(Measure.cost(title + "all Ready", "s"), cost.seconds());
        daemon.report(Measure.cost(title + "writes for each", "", 0.7), cost.writes(), count);
        daemon.report(
                Measure.cost(title + "CPU for each", "ms", 0.5), cost.usage().cpuMillis() / count);
        daemon.report(
                Measure.cost(title + "peak resident memory", "MiB", 0.5),
                cost.usage().peakMebibytes());
    }
}
