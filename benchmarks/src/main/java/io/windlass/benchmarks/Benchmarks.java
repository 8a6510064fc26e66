package io.windlass.benchmarks;

import io.windlass.benchmarks.daemons.CdiBenchmark;
import io.windlass.benchmarks.daemons.GrowthBenchmark;
import io.windlass.benchmarks.daemons.OperatorBenchmark;
import io.windlass.benchmarks.daemons.VirtBenchmark;
import io.windlass.benchmarks.daemons.VmBenchmark;
import io.windlass.benchmarks.library.LibraryBenchmark;
import io.windlass.benchmarks.library.QueueBenchmark;
import io.windlass.daemon.logging.Logs;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Runs Windlass and a peer in turns on the same load, and prints medians, spread and ratios. */
@Command(
        name = "benchmarks",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        description = "Measures Windlass beside its peers. Run it from the checkout's root, on an idle machine.",
        subcommands = {
            VirtBenchmark.class,
            VmBenchmark.class,
            GrowthBenchmark.class,
            CdiBenchmark.class,
            OperatorBenchmark.class,
            LibraryBenchmark.class,
            QueueBenchmark.class,
            SimulationSpeed.class,
            PlotCommand.class
        })
public final class Benchmarks {
    private Benchmarks() {}

    /** Runs one benchmark. */
    public static void main(String[] args) {
        if (LoggerFactory.getILoggerFactory() instanceof Logs logs) {
            logs.quieten();
        }
        System.exit(new CommandLine(new Benchmarks())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(args));
    }
}
