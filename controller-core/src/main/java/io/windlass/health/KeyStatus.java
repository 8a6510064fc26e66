package io.windlass.health;

import io.windlass.resource.ObjectKey;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Why one key is, or is not, moving.
 *
 * @param nextAttemptIn when a timer wakes the key, if one is set
 * @param failures how many attempts in a row have failed
 * @param lastError what the last of those threw; empty if none did
 * @param waitingFor the writes whose outcome the key waits to learn
 */
public record KeyStatus(
        ObjectKey key,
        State state,
        Optional<Duration> nextAttemptIn,
        int failures,
        String lastError,
        List<String> waitingFor) {
    /** Where a key is. */
    public enum State {
        /** Its controller is not running: it waits for a cache, or this process does not lead. */
        NOT_RUNNING,
        /** It waits for a worker. */
        QUEUED,
        /** A worker has it. */
        RECONCILING,
        /** One of its writes has an unknown outcome. */
        WAITING_FOR_WRITE,
        /** Its last attempt failed. */
        BACKING_OFF,
        /** Its last attempt asked to be run again later. */
        SCHEDULED,
        /** Nothing is due until something changes. */
        IDLE
    }
}
