package io.windlass.virt.node;

import io.windlass.json.Codec;
import io.windlass.json.Json;
import io.windlass.json.JsonException;
import io.windlass.kubevirt.core.VirtAnnotations;
import io.windlass.resource.Metadata;
import java.time.Duration;
import java.time.Instant;

/** What a node's heartbeat says of its virt-handler. */
sealed interface Heartbeat {
    /** virt-handler reports about once a minute. */
    Duration SILENCE_LIMIT = Duration.ofMinutes(5);

    /** It has reported lately, and counts as responsive for this much longer. */
    record Beating(Duration left) implements Heartbeat {}

    /** It has not reported for too long. */
    record Stopped() implements Heartbeat {}

    /** It has never reported, as on a node that runs no guests. */
    record Absent() implements Heartbeat {}

    /** The annotation is no time, so nothing is known. */
    record Unreadable(String text) implements Heartbeat {}

    static Heartbeat of(Metadata node, Instant now) {
        return node.annotation(VirtAnnotations.HEARTBEAT)
                .map(text -> read(text, now))
                .orElse(new Absent());
    }

    private static Heartbeat read(String text, Instant now) {
        try {
            Duration silence = Duration.between(Codec.decode(Json.of(text), Instant.class), now);
            // A clock that is far ahead must not set a timer for years.
            Duration left = silence.isNegative() ? SILENCE_LIMIT : SILENCE_LIMIT.minus(silence);
            return left.compareTo(Duration.ZERO) > 0 ? new Beating(left) : new Stopped();
        } catch (JsonException e) {
            return new Unreadable(text);
        }
    }
}
