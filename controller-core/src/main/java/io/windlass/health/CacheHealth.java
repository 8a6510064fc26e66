package io.windlass.health;

import java.time.Duration;

/**
 * How one cache is doing.
 *
 * @param staleness how long ago the server was last heard from. A quiet kind's is up to about a minute
 * @param connected whether a watch is open
 * @param problem why the last list or watch failed; empty if it did not
 */
public record CacheHealth(
        String kind, State state, int objects, Duration staleness, boolean connected, String problem) {
    /** What a cache holds. */
    public enum State {
        /** Nothing yet: the first list has not arrived. */
        LISTING,
        /** Nothing yet: the server refuses this account the first list or watch. */
        REFUSED,
        /** Nothing: the server does not have the kind. */
        ABSENT,
        /** A whole list, and the changes heard since. */
        SYNCED
    }
}
