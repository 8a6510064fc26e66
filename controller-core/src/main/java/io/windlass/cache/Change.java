package io.windlass.cache;

import static java.util.Objects.requireNonNullElse;

import io.windlass.json.JsonObject;
import org.jspecify.annotations.Nullable;

/**
 * One change to a cache. {@code before} is null for an addition and {@code after} for a deletion. When both are set
 * they have one UID: an object that was deleted and made again gives two changes.
 */
public record Change(@Nullable JsonObject before, @Nullable JsonObject after, Cause cause) {
    /** Why the change is announced. */
    public enum Cause {
        /** The object was in the first list. */
        FIRST_LIST,
        /** The object did change. */
        NEWS,
        /** The resync period has passed. {@code before} and {@code after} are the same. */
        RESYNC
    }

    /** Returns the object as last known. */
    public JsonObject latest() {
        return requireNonNullElse(after, before);
    }
}
