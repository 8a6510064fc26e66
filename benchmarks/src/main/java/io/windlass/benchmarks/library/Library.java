package io.windlass.benchmarks.library;

import java.util.function.IntSupplier;

/** The same two programs, written for one library as its documentation advises. */
interface Library {
    /** Every side has this many workers, and no request limit that it reaches. */
    int WORKERS = 8;

    /** Starts a controller that gives each Parent a ConfigMap with its {@code spec.value}, then sets {@code status.ready}. */
    void reconcileParents(String namespace) throws Exception;

    /** Caches the pods, and returns once it has them all. The result counts them, and keeps the cache alive. */
    IntSupplier cachePods(String namespace) throws Exception;
}
