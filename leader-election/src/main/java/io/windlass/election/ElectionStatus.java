package io.windlass.election;

/**
 * Where an elector stands.
 *
 * @param leader who held the lock when it was last read; empty if nobody did, or it has not been read
 * @param problem why the last attempt on the lock failed; empty if it did not
 */
public record ElectionStatus(State state, String leader, String problem) {
    /** What an elector is doing. */
    public enum State {
        /** It has not yet read the lock. */
        STARTING,
        /** It leads. */
        LEADING,
        /** It can read the lock, and another replica holds it. */
        STANDBY,
        /** It does not lead and cannot read or write the lock, so it may be that nobody leads. */
        LOCK_UNAVAILABLE,
        /** It has resigned, or stopped after a lost term. */
        STOPPED
    }
}
