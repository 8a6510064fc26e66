package io.windlass.testkit.controlplane;

import io.windlass.time.Durations;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for what another process does. */
final class Polling {
    /** Long enough for a machine that is running a whole build. */
    static final Duration LIMIT = Duration.ofMinutes(3);

    private static final long MAX_PAUSE_MILLIS = 100;

    private Polling() {}

    static boolean within(Duration limit, BooleanSupplier condition) {
        long deadline = System.nanoTime() + limit.toNanos();
        for (long pause = 2; !condition.getAsBoolean(); pause = Math.min(2 * pause, MAX_PAUSE_MILLIS)) {
            if (System.nanoTime() - deadline >= 0) {
                return false;
            }
            try {
                Thread.sleep(pause);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new ControlPlaneException("interrupted while waiting", e);
            }
        }
        return true;
    }

    static void until(String what, BooleanSupplier condition) {
        if (!within(LIMIT, condition)) {
            throw new ControlPlaneException(
                    "gave up after " + Durations.format(LIMIT) + " of waiting for " + what, null);
        }
    }
}
