package io.windlass.controller;

/** Brings the cluster one step closer to what an object asks for. */
@FunctionalInterface
public interface Reconciler<T> {
    /**
     * Called on a worker thread, for one key at a time, after anything relevant has changed. It is not told what
     * changed, and it may be stopped after any write, so it works from what it reads.
     *
     * @param object a copy of its own, never older than this process's last write to it
     * @throws Exception to be logged and run again with backoff, for as long as it takes
     */
    Result reconcile(T object, Context<T> context) throws Exception;
}
