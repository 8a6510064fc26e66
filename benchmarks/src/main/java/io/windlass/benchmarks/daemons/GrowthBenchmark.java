package io.windlass.benchmarks.daemons;

import io.windlass.benchmarks.harness.Rounds;
import io.windlass.benchmarks.report.Measure;
import io.windlass.kubevirt.crd.KubeVirtCrds;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Compares virt-controller with itself: the run with fewer VMs takes the peer's place in the report. What the process
 * had used by its first VM is left out, or a fixed cost that is spread over more VMs would hide any growth.
 */
@Command(name = "growth", description = "virt-controller: the cost of each VM among many, over that among a tenth.")
public final class GrowthBenchmark implements Callable<Integer> {
    @Mixin
    private Rounds rounds = new Rounds();

    @Mixin
    private OurDaemons ours = new OurDaemons();

    @Option(names = "--vms", description = "How many VMs the larger run has (default: ${DEFAULT-VALUE}).")
    private int most = 10_000;

    @Override
    public Integer call() throws IOException {
        int few = most / 10;
        String title = "Each of " + most + " VMs, over each of " + few + ": ";
        rounds.alternate(List.of(few, most), count -> {
            try (Arena arena = new Arena(rounds)) {
                arena.plane.installCrds(KubeVirtCrds.all());
                arena.startDataPlane().registerAsVirtApi();
                Side side = ours.virtController();
                Fleet.Cost cost = Fleet.PLAIN.run(arena, count == most ? side : side.named("At " + few), count);
                Daemon daemon = cost.daemon();
                daemon.report(Measure.cost(title + "time to Ready", "ms"), 1000 * cost.seconds() / count);
                double cpuMillis = cost.usage().cpuMillis() - cost.usageBefore().cpuMillis();
                double mebibytes =
                        cost.usage().peakMebibytes() - cost.usageBefore().peakMebibytes();
                daemon.report(Measure.cost(title + "CPU", "ms", 1.1), cpuMillis / count);
                daemon.report(Measure.cost(title + "peak resident memory", "KiB", 1.1), 1024 * mebibytes / count);
            }
        });
        rounds.publish("growth");
        return 0;
    }
}
