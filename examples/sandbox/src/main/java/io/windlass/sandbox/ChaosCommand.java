package io.windlass.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.windlass.sandbox.acceptance.AcceptanceOptions;
import io.windlass.sandbox.chaos.Chaos;
import io.windlass.time.Durations;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "chaos",
        sortOptions = false,
        description = "Runs two replicas of each daemon under steady churn and faults, and checks every write.")
final class ChaosCommand implements Callable<Integer> {
    @Option(
            names = "--duration",
            paramLabel = "DURATION",
            converter = AcceptanceOptions.Length.class,
            description = "How long the faults go on. Heaps and threads are judged from 10m up. Default: 20m.")
    private Duration duration = Duration.ofMinutes(20);

    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "Fixes the choice of faults and requests, but not their timing. Default: a random one.")
    private long seed = ThreadLocalRandom.current().nextInt(1_000_000);

    @Option(names = "--keep-logs", description = "Keep the logs of a run that passes, too.")
    private boolean keepLogs;

    @Override
    public Integer call() throws IOException {
        Terminal terminal = new Terminal();
        try (Sandbox sandbox = new Sandbox(Project.here(), terminal)) {
            terminal.closeOnSignal(sandbox::close);
            sandbox.start(Chaos.API_SERVER_FLAGS.toArray(String[]::new));
            terminal.accept("\nChaos for " + Durations.format(duration) + ", with --seed " + seed + "\n");
            boolean passed = run(sandbox, terminal);
            if (!passed || keepLogs) {
                SandboxCommand.keepLogs(sandbox.plane().folder(), terminal);
            }
            return passed ? 0 : 1;
        } catch (RuntimeException e) {
            terminal.awaitExitIfSignalled();
            throw e;
        }
    }

    /** The stand-in runs in this process and warns of every outage, which would bury the report. */
    private boolean run(Sandbox sandbox, Terminal terminal) throws IOException {
        PrintStream console = System.err;
        Path file = sandbox.plane().folder().resolve("stand-in.log");
        try (PrintStream log = new PrintStream(file.toFile(), UTF_8)) {
            System.setErr(log);
            return new Chaos(sandbox.plane(), sandbox.stopDaemons(), terminal).run(duration, seed);
        } finally {
            System.setErr(console);
        }
    }
}
