package io.windlass.benchmarks.library;

import io.windlass.benchmarks.harness.Rounds;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The library beside Java Operator SDK and client-java-extended, all with the daemons' JVM options, and a Go peer. */
@Command(
        name = "library",
        description = "The library: heap for cached pods, CPU to converge, and the wait of a fresh change.")
public final class LibraryBenchmark implements Callable<Integer> {
    @Mixin
    private Rounds rounds = new Rounds();

    @Option(names = "--pods", description = "Running pods to cache. 0 leaves this out (default: ${DEFAULT-VALUE}).")
    private int pods = 10_000;

    @Option(names = "--parents", description = "Parents to converge. 0 leaves this out (default: ${DEFAULT-VALUE}).")
    private int parents = 10_000;

    @Option(
            names = "--peer",
            description =
                    "A shell command that becomes a program on controller-runtime. It is given KUBECONFIG, and the"
                            + " arguments 'hold NAMESPACE' or 'converge NAMESPACE RUN'; see docs/performance.md.")
    private @Nullable String peer;

    @Option(
            names = "--backlog",
            description = "Keys that wait when the fresh change comes. 0 leaves this out (default: ${DEFAULT-VALUE}).")
    private int backlog = 10_000;

    @Override
    public Integer call() throws IOException {
        if (pods > 0) {
            try (Contest contest = new Contest(rounds)) {
                PodCaches caches = new PodCaches(contest, pods);
                caches.measureEach();
                if (peer != null) {
                    caches.measureBeside(peer);
                }
            }
        }
        try (Contest contest = new Contest(rounds)) {
            Parents load = new Parents(contest);
            if (parents > 0) {
                load.converge(parents, peer);
            }
            if (backlog > 0) {
                load.overtake(backlog);
            }
        }
        rounds.publish("library");
        return 0;
    }
}
