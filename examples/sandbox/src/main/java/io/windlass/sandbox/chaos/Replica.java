package io.windlass.sandbox.chaos;

import io.windlass.testkit.controlplane.Account;
import io.windlass.testkit.controlplane.ChildProcess;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/** One process of a daemon. */
public interface Replica {
    /** Returns the process. */
    ChildProcess process();

    /** Returns the body of its answer at a path such as {@code /readyz}, if that is 200. */
    Optional<String> probe(String path);

    /**
     * How to get the replicas of one daemon.
     *
     * @param start starts one on this kubeconfig, with the daemon's own election timings, and returns at once
     */
    record Recipe(String name, Account account, Function<Path, Replica> start) {}
}
