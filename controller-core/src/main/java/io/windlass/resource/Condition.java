package io.windlass.resource;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a status's conditions. APIs differ in which times they keep, so each has its own record.
 *
 * @param <C> the implementing type
 */
public interface Condition<C extends Condition<C>> {
    /** Returns what the condition is about, such as {@code Ready}. */
    String type();

    /** Returns {@code True}, {@code False} or {@code Unknown}. */
    String status();

    /** Returns the cause, in one word for programs. */
    @Nullable
    String reason();

    /** Returns the cause, for people. */
    @Nullable
    String message();

    /** Returns when the status last changed. */
    @Nullable
    Instant lastTransitionTime();

    /** Returns a copy with its times set: it is written at {@code now}, and has had its status {@code since}. */
    C stamped(Instant now, Instant since);

    /** Returns whether the status is {@code True}. */
    default boolean isTrue() {
        return status().equals("True");
    }

    /** Returns whether the status is {@code False}. */
    default boolean isFalse() {
        return status().equals("False");
    }
}
