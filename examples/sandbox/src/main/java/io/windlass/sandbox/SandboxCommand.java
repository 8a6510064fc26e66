package io.windlass.sandbox;

import io.windlass.client.ApiException;
import io.windlass.connect.ConnectionException;
import io.windlass.daemon.DaemonException;
import io.windlass.daemon.logging.Logs;
import io.windlass.sandbox.acceptance.Acceptance;
import io.windlass.sandbox.acceptance.AcceptanceOptions;
import io.windlass.sandbox.acceptance.Examples;
import io.windlass.sandbox.standin.StandIn;
import io.windlass.testkit.controlplane.AuditEntry;
import io.windlass.testkit.controlplane.ControlPlane;
import io.windlass.testkit.controlplane.ControlPlaneException;
import io.windlass.testkit.controlplane.Program;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** What {@code ./sandbox} runs. */
@Command(
        name = "sandbox",
        description =
                "Runs the three daemons on a local control plane, with a stand-in for the nodes, and gives a tour.",
        subcommands = {AcceptCommand.class, ChaosCommand.class, StandInCommand.class, TrainCommand.class})
public final class SandboxCommand implements Callable<Integer> {
    private static final Duration CHECK_PERIOD = Duration.ofSeconds(1);

    @Option(names = "--once", description = "End after the tour, with status 0 only if every step was seen.")
    private boolean once;

    @Option(names = "--no-tour", description = "Leave out the tour.")
    private boolean noTour;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    SandboxCommand() {}

    /** Runs the sandbox, or one of its commands. */
    public static void main(String[] args) {
        if (LoggerFactory.getILoggerFactory() instanceof Logs logs) {
            logs.quieten();
        }
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        return new CommandLine(new SandboxCommand())
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((mistake, arguments) -> {
                    PrintWriter err = mistake.getCommandLine().getErr();
                    err.println("sandbox: " + Logs.oneLine(mistake.getMessage() + "; see --help"));
                    return CommandLine.ExitCode.USAGE;
                })
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    if (!(failure instanceof DaemonException
                            || failure instanceof ControlPlaneException
                            || failure instanceof ConnectionException
                            || failure instanceof ApiException)) {
                        throw failure;
                    }
                    command.getErr().println("sandbox: " + failure.getMessage());
                    return CommandLine.ExitCode.SOFTWARE;
                });
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Terminal terminal = new Terminal();
        try (Sandbox sandbox = new Sandbox(Project.here(), terminal)) {
            terminal.closeOnSignal(sandbox::close);
            sandbox.start();
            if (!noTour && !tour(sandbox, terminal)) {
                keepLogs(sandbox.plane().folder(), terminal);
                return 1;
            }
            if (!once) {
                invite(sandbox.plane(), terminal);
                while (sandbox.exited().isEmpty()) {
                    Thread.sleep(CHECK_PERIOD.toMillis());
                }
            }
            sandbox.exited()
                    .forEach(daemon -> terminal.accept(
                            daemon.name() + " has exited:\n" + daemon.process().output()));
            return sandbox.exited().isEmpty() ? 0 : 1;
        } catch (RuntimeException e) {
            terminal.awaitExitIfSignalled();
            throw e;
        }
    }

    static boolean tour(Sandbox sandbox, Terminal terminal) {
        terminal.accept(
                "\nThe tour. The control plane and the daemons are real; nodes, guests and disks are a STAND-IN's.\n");
        AcceptanceOptions options = AcceptanceOptions.of(
                "--guest-image=" + Examples.GUEST_IMAGE,
                "--disk-url=" + Examples.DISK_URL,
                "--snapshot-class=" + StandIn.SNAPSHOT_CLASS,
                "--disruptive",
                "--timeout=3m");
        boolean passed = new Acceptance(sandbox.plane().client(), options, terminal).run();
        List<AuditEntry> refusals = sandbox.refusals();
        terminal.accept("audit log: " + refusals.size() + " of the daemons' requests were refused for want of a right");
        refusals.stream().distinct().limit(10).forEach(refusal -> terminal.accept("    " + refusal));
        return passed && refusals.isEmpty();
    }

    static void keepLogs(Path folder, Terminal terminal) throws IOException {
        Path kept = Files.createTempDirectory("windlass-logs-");
        try (Stream<Path> files = Files.list(folder)) {
            for (Path log :
                    files.filter(file -> file.toString().endsWith(".log")).toList()) {
                Files.copy(log, kept.resolve(log.getFileName()));
            }
        }
        terminal.accept("The logs are kept in " + kept);
    }

    private static void invite(ControlPlane plane, Terminal terminal) {
        terminal.accept("""

                The sandbox stays up until Ctrl-C. Its logs are beside the kubeconfig. In another terminal, try:

                  export KUBECONFIG=%s PATH=%s:"$PATH"
                  cd %s
                  kubectl apply -f instance.yaml -f replica-set.yaml -f machine-with-disk.yaml
                  kubectl get vmi,vm,dv,pods
                  kubectl scale vmirs fleet --replicas 20
                  kubectl apply -f migration.yaml && kubectl get vmim --watch
                """.formatted(
                        quoted(plane.admin().kubeconfig()),
                        quoted(plane.program(Program.KUBECTL).resolve("..").normalize()),
                        quoted(Project.here().root().resolve("examples/manifests"))));
    }

    private static String quoted(Path path) {
        return "'" + path.toString().replace("'", "'\\''") + "'";
    }
}
