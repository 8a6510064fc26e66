package io.windlass.kubevirt.cdi;

import io.windlass.resource.Condition;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A condition of one of CDI's kinds. Its heartbeat moves only when something else in it does. */
public record CdiCondition(
        String type,
        String status,
        @Nullable String reason,
        @Nullable String message,
        @Nullable Instant lastHeartbeatTime,
        @Nullable Instant lastTransitionTime)
        implements Condition<CdiCondition> {

    /** Returns a condition without times. An empty reason or message is left out. */
    public static CdiCondition of(String type, boolean status, String reason, String message) {
        return new CdiCondition(
                type,
                status ? "True" : "False",
                reason.isEmpty() ? null : reason,
                message.isEmpty() ? null : message,
                null,
                null);
    }

    @Override
    public CdiCondition stamped(Instant now, Instant since) {
        return new CdiCondition(type, status, reason, message, now, since);
    }
}
