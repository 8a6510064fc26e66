package io.windlass.virt.feature;

import java.time.Instant;

/** What a feature says of a migration's next step. */
public sealed interface MigrationCheck {
    MigrationCheck CLEAR = new Clear();

    /** It may go on. */
    record Clear() implements MigrationCheck {}

    /**
     * It waits for something watched. Before it has a target pod, it shows the condition and a warning, and fails at
     * the deadline.
     */
    record Wait(String conditionType, String eventReason, String message, Instant deadline) implements MigrationCheck {
        /** Returns a wait that only the target pod's pending time-out ends. */
        public static Wait forTarget(String message) {
            return new Wait("", "", message, Instant.MAX);
        }
    }

    /** It fails. */
    record Fail(String cause) implements MigrationCheck {}
}
