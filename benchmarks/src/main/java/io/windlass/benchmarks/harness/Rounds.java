package io.windlass.benchmarks.harness;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.benchmarks.report.Plot;
import io.windlass.benchmarks.report.Report;
import io.windlass.json.Codec;
import io.windlass.testkit.controlplane.ChildProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import picocli.CommandLine.Option;

/** The options of every benchmark, and the report that it fills. */
public final class Rounds {
    private static final Duration PATIENCE = Duration.ofHours(1);

    private final Report report = new Report();

    @Option(names = "--runs", description = "Runs of each side, in turns (default: ${DEFAULT-VALUE}).")
    private int runs = 3;

    @Option(names = "--out", description = "Where the table, the plot and the logs go (default: ${DEFAULT-VALUE}).")
    private Path out = Path.of("benchmarks/target/results");

    /** Returns the report. */
    public Report report() {
        return report;
    }

    /** Returns how often each side is run. */
    public int runs() {
        return runs;
    }

    /** Gives each side a turn in each round. The order flips, so that drift in the machine favours nobody. */
    public <S> void alternate(List<S> sides, Consumer<S> run) {
        for (int round = 0; round < runs; round++) {
            (round % 2 == 0 ? sides : Lists.reverse(sides)).forEach(run);
        }
    }

    /** Starts a process whose output goes to a new log in the results' folder. */
    public ChildProcess start(ProcessBuilder command, String name) {
        try {
            return ChildProcess.start(
                    command, Files.createTempFile(Files.createDirectories(out.resolve("logs")), name + "-", ".log"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for a future, and fails at once if the process that should bring it about has ended. */
    @CanIgnoreReturnValue
    public static <T> T await(ChildProcess process, CompletableFuture<T> future) {
        process.awaitReady(PATIENCE, future::isDone);
        return future.join();
    }

    /** Prints the table, and saves it, the plot and the ratios under this name. */
    public void publish(String name) throws IOException {
        Files.writeString(Files.createDirectories(out).resolve(name + ".md"), report.table());
        Files.writeString(out.resolve(name + ".svg"), Plot.of(report.ratios()));
        Files.writeString(
                out.resolve(name + ".json"), Codec.encode(report.ratios()).toString());
        System.out.print(report.table());
    }
}
