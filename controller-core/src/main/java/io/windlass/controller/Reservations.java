package io.windlass.controller;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.resource.ObjectKey;
import io.windlass.stability.Experimental;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Enforces a limit that spans keys, such as how many jobs may run at once.
 *
 * <p>Counting from a cache is not enough: two workers can both see room, and a write of unknown outcome shows nowhere.
 * So a key reserves its place before the write that takes it, and releases it only in a reconcile that sees the place
 * taken in the cache, or sees that it is no longer wanted. If the write throws, the reservation simply stays.
 *
 * <p>Reservations live in memory, so the write that takes a place should carry a resource version: a dead leader's
 * write can land late. Safe for any thread.
 *
 * @param <V> what the limit needs to know of a place, such as its node
 */
@Experimental
public final class Reservations<V> {
    private final Map<ObjectKey, V> reserved = new LinkedHashMap<>();

    /** Creates a set with nothing reserved. */
    public Reservations() {}

    /**
     * Reserves a place for {@code key} if it has one already or there is room, and returns whether it now has one.
     *
     * @param hasRoom is given the other keys' reservations, and adds what the caches show. No two calls overlap
     */
    public synchronized boolean reserve(ObjectKey key, V place, Predicate<Map<ObjectKey, V>> hasRoom) {
        if (!reserved.containsKey(key) && !hasRoom.test(Collections.unmodifiableMap(reserved))) {
            return false;
        }
        reserved.put(key, place);
        return true;
    }

    /** Gives up the key's place, and returns whether it had one. */
    @CanIgnoreReturnValue
    public synchronized boolean release(ObjectKey key) {
        return reserved.remove(key) != null;
    }
}
