package io.windlass.time;

import static com.google.common.base.Preconditions.checkArgument;

import java.time.Duration;

/**
 * Delays that double with each failure in a row, up to a cap. Each is stretched by up to a quarter at random, so that
 * keys which failed together do not retry together.
 */
public record Backoff(Duration first, Duration cap) {
    /** For reconciles: from 5 ms to 30 s, so that work resumes soon after its obstacle goes. */
    public static final Backoff RECONCILE = new Backoff(Duration.ofMillis(5), Duration.ofSeconds(30));

    private static final double JITTER = 0.25;

    /** Checks that the first delay is positive and within the cap. */
    public Backoff {
        checkArgument(first.compareTo(Duration.ZERO) > 0, "the first delay must be positive, not %s", first);
        checkArgument(first.compareTo(cap) <= 0, "the first delay %s is over the cap %s", first, cap);
    }

    /**
     * Returns the delay after this many failures, counted from 1. It never passes the cap.
     *
     * @param random a number from 0 to 1
     */
    public Duration delay(int failures, double random) {
        double doubled = first.toNanos() * Math.pow(2, failures - 1);
        return Duration.ofNanos(Math.round(Math.min(doubled, cap.toNanos() / (1 + JITTER)) * (1 + JITTER * random)));
    }
}
