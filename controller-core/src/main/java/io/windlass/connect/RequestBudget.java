package io.windlass.connect;

import java.time.Duration;

/** A token bucket. Guava's rate limiter cannot be given a burst. */
final class RequestBudget {
    private final double nanosPerRequest;
    private final int burst;
    private double tokens;
    private long updatedAt;

    RequestBudget(double requestsPerSecond, int burst, long nanoTime) {
        this.nanosPerRequest = 1e9 / requestsPerSecond;
        this.burst = burst;
        this.tokens = burst;
        this.updatedAt = nanoTime;
    }

    /** Takes a token, on credit if need be, and returns how long to wait before using it. */
    synchronized Duration take(long nanoTime) {
        long elapsed = Math.max(0, nanoTime - updatedAt);
        updatedAt += elapsed;
        tokens = Math.min(burst, tokens + elapsed / nanosPerRequest) - 1;
        return Duration.ofNanos(Math.round(Math.max(0, -tokens) * nanosPerRequest));
    }
}
