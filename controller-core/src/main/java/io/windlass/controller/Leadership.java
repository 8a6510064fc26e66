package io.windlass.controller;

import io.windlass.client.Fence;
import io.windlass.rights.Rights;
import io.windlass.stability.Internal;
import java.util.concurrent.CompletableFuture;

/**
 * Decides when a manager may run its controllers. Only the {@code Elector} of {@code leader-election} implements it.
 */
public interface Leadership {
    /** Begins to seek the lead, and returns at once. Called once. */
    @Internal
    void campaign(Listener listener);

    /** Runs the task once the campaign's first attempt has ended, and the listener has heard of a win. */
    @Internal
    default void afterFirstAttempt(Runnable task) {
        task.run();
    }

    /**
     * Stops seeking the lead, and gives it up if it is held. Called once, after the controllers have stopped.
     *
     * @return completes when the lock has been released, or that has failed
     */
    @Internal
    CompletableFuture<Void> resign(Handover handover);

    /** Returns the rights that the campaign needs. */
    @Internal
    default Rights rights() {
        return Rights.NONE;
    }

    /** Hears what becomes of a campaign. Its methods are called in order and do not block. */
    @Internal
    interface Listener {
        /** This process leads for as long as {@code term} permits writes. */
        void elected(Fence term, Handover fromPredecessor);

        /** The term is over and the campaign goes on. */
        void deposed();

        /** The campaign is over, and so is any term: the manager is to stop with this cause. */
        void failed(RuntimeException cause);
    }
}
