package io.windlass.benchmarks.library;

import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.benchmarks.harness.Java;
import io.windlass.benchmarks.harness.Observer;
import io.windlass.benchmarks.harness.Rounds;
import io.windlass.benchmarks.harness.Usage;
import io.windlass.benchmarks.report.Measure;
import io.windlass.testkit.controlplane.ChildProcess;
import io.windlass.testkit.controlplane.ControlPlane;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A control plane with one namespace, whose objects all sides and runs share: making them takes longer than a run. */
final class Contest implements AutoCloseable {
    static final String PEER = "controller-runtime";

    private static final Duration PATIENCE = Duration.ofMinutes(15);

    // Nothing here reads the audit log, and writing it slows the server. One peer lists all pods in one request.
    private final ControlPlane plane = ControlPlane.builder()
            .apiServerFlags("--audit-log-path=", "--audit-policy-file=", "--request-timeout=10m")
            .progress(line -> {})
            .start();

    final Observer observer = new Observer(plane);
    final String namespace = plane.newNamespace();
    final Rounds rounds;

    Contest(Rounds rounds) {
        this.rounds = rounds;
    }

    ControlPlane plane() {
        return plane;
    }

    /** Starts one of {@link Contestant}'s programs, with the daemons' JVM options and then these. */
    ChildProcess start(Contestant contestant, List<String> jvmOptions, String program, String run) {
        List<String> command = new ArrayList<>(Java.withDaemonOptions("-cp", System.getProperty("java.class.path")));
        command.addAll(jvmOptions);
        command.addAll(List.of(Contestant.class.getName(), contestant.name(), program, namespace, run));
        return start(command, contestant.name() + "-" + program);
    }

    /** Starts the same program of a library in another language, whose shell command takes the same arguments. */
    ChildProcess startPeer(String peer, String program, String run) {
        return start(List.of("sh", "-c", "exec " + peer + " \"$@\"", "sh", program, namespace, run), "PEER-" + program);
    }

    private ChildProcess start(List<String> command, String logName) {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("KUBECONFIG", plane.admin().kubeconfig().toString());
        return rounds.start(builder, logName);
    }

    /** Waits until the process has printed the line. */
    @CanIgnoreReturnValue
    static MatchResult await(ChildProcess process, Pattern line) {
        process.awaitReady(PATIENCE, () -> line.matcher(process.output()).find());
        Matcher found = line.matcher(process.output());
        checkState(found.find());
        return found;
    }

    /** Reports what a process has used in all, under measures that only the peer in another language shares with us. */
    void addBesidePeer(String side, String load, Usage usage) {
        rounds.report().add(side, Measure.cost(load + ", beside " + PEER + ": CPU", "s", 1), usage.cpuMillis() / 1000);
        rounds.report()
                .add(
                        side,
                        Measure.cost(load + ", beside " + PEER + ": peak resident memory", "MiB", 1),
                        usage.peakMebibytes());
    }

    void add(Contestant contestant, Measure measure, double value) {
        rounds.report().add(contestant.title, measure, value);
    }

    @Override
    public void close() {
        observer.close();
        plane.close();
    }
}
