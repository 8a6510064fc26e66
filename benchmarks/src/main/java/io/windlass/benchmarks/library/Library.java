package io.windlass.benchmarks.library;

import java.util.function.Consumer;
import java.util.function.IntSupplier;

/** The same three programs, written for one library as its documentation advises. */
interface Library {
    /** Every side has this many workers, and no request limit that it reaches. */
    int WORKERS = 8;

    /** The label by which a controller selects the children of its own run. */
    String RUN_LABEL = "bench.example.com/run";

    /**
     * Starts a controller that gives each Parent a ConfigMap with its {@code spec.value}, then sets {@code status.run}.
     * The child is named and labelled after the run, so every run finds all of the same parents' work undone.
     */
    void convergeParents(String namespace, String run) throws Exception;

    /** Starts a controller whose reconciler only passes the Parent's name on. */
    void visitParents(String namespace, Consumer<String> visitor) throws Exception;

    /**
     * Caches the pods without their {@code managedFields}, which Windlass never keeps, and returns once it has them
     * all. The result counts them, and keeps the cache alive.
     */
    IntSupplier cachePods(String namespace) throws Exception;
}
