package io.windlass.testkit.simulation;

import java.time.Duration;

/** Something that goes wrong, or comes at a bad time. Each seed picks some of these, and how often they strike. */
public enum Fault {
    /** The scenario's next step does not leave the controllers the usual three seconds. */
    EARLY_STEP(1, 3_000),
    /** One kind's events reach one replica late. */
    LAGGING_WATCH(5, 20_000),
    /** A watch hears nothing, and then ends with 410. The relist shows only the latest state. */
    WATCH_GAP(100, 20_000),
    /** A request or its reply takes long, and other workers, replicas and steps run meanwhile. */
    SLOW_REQUEST(1, 2_000),
    /** A request is refused with 429. */
    THROTTLING(1, 1),
    /** An update is refused with 409. */
    CONFLICT(1, 1),
    /** A request gets a 500 and has no effect, which its sender cannot know. */
    SERVER_ERROR(1, 1),
    /** A write lands, and its reply is lost. */
    LOST_REPLY(1, 1),
    /** A write times out, and lands later. */
    LATE_WRITE(50, 20_000),
    /** The leader dies just after a write, and restarts with nothing in memory. */
    CRASH(100, 10_000),
    /** The leader stops cleanly, hands over, and restarts. */
    LEADER_CHANGE(100, 10_000),
    /** The leader is frozen in the middle of a reconcile, perhaps past its lease, and then goes on. */
    FROZEN_LEADER(8_000, 30_000),
    /** An object that a step made, of a kind that is reconciled, is deleted and made again under its name. */
    RECREATION(1, 3_000),
    /** The garbage collector, or a controller of the environment, is slow to react. */
    SLOW_ENVIRONMENT(5, 5_000);

    private final int shortestMillis;
    private final int longestMillis;

    Fault(int shortestMillis, int longestMillis) {
        this.shortestMillis = shortestMillis;
        this.longestMillis = longestMillis;
    }

    /** Maps a number from 0 to 1 to a length, so that each order of magnitude is as likely as the next. */
    Duration length(double random) {
        return Duration.ofMillis(
                Math.round(shortestMillis * StrictMath.pow((double) longestMillis / shortestMillis, random)));
    }
}
