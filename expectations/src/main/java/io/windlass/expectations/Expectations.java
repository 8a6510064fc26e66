package io.windlass.expectations;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Remembers the writes that each key has made and not yet seen.
 *
 * <p>Call {@link #expect} before sending a write, since the watch may be quicker than the reply. Pass every watch
 * event to {@link #observe}, and act on a key only while it {@link #isSatisfied}. Writes are matched by name and UID,
 * never counted, so somebody else's child cannot end the wait. Nothing expires: when a write was refused, or the
 * server has been asked what became of it, {@link #withdraw} it.
 *
 * <p>Safe for any thread.
 *
 * @param <K> what identifies the owner of the writes
 */
public final class Expectations<K> {
    // Both maps hold the same pairs, and neither holds an empty set.
    private final Map<K, Set<Expectation>> byKey = new HashMap<>();
    private final Map<Child, Set<Wait<K>>> byChild = new HashMap<>();

    private volatile boolean empty = true;

    private record Wait<K>(K key, Expectation expectation) {}

    /** Creates a set in which no key waits. */
    public Expectations() {}

    /** Adds to what {@code key} waits for, whatever the kinds involved. */
    public synchronized void expect(K key, Expectation expectation) {
        byKey.computeIfAbsent(key, unused -> new LinkedHashSet<>()).add(expectation);
        byChild.computeIfAbsent(expectation.child(), unused -> new LinkedHashSet<>())
                .add(new Wait<>(key, expectation));
        empty = false;
    }

    /** Ends one wait without a sighting. Does nothing if it has already ended. */
    public synchronized void withdraw(K key, Expectation expectation) {
        remove(byKey, key, expectation);
        remove(byChild, expectation.child(), new Wait<>(key, expectation));
        empty = byKey.isEmpty();
    }

    /** Ends every wait that the sighting fulfils, and returns the keys that it left with nothing to wait for. */
    public synchronized List<K> observe(Sighting sighting) {
        Set<Wait<K>> waits = byChild.get(sighting.child());
        if (waits == null) {
            return List.of();
        }
        List<K> freed = new ArrayList<>();
        for (Wait<K> wait : List.copyOf(waits)) {
            if (sighting.fulfils(wait.expectation())) {
                withdraw(wait.key(), wait.expectation());
                if (isSatisfied(wait.key())) {
                    freed.add(wait.key());
                }
            }
        }
        return List.copyOf(freed);
    }

    /** Returns whether {@code key} waits for nothing. */
    public synchronized boolean isSatisfied(K key) {
        return !byKey.containsKey(key);
    }

    /** Returns whether no key waits for anything. It takes no lock, so it can be asked at every watch event. */
    public boolean isEmpty() {
        return empty;
    }

    /** Returns what {@code key} waits for, oldest first. */
    public synchronized List<Expectation> pending(K key) {
        return List.copyOf(byKey.getOrDefault(key, Set.of()));
    }

    /** Returns the keys that wait for something. */
    public synchronized Set<K> waitingKeys() {
        return Set.copyOf(byKey.keySet());
    }

    /** Drops all that {@code key} waits for. Call it when the owner is gone. */
    public synchronized void forget(K key) {
        pending(key).forEach(expectation -> withdraw(key, expectation));
    }

    private static <A, B> void remove(Map<A, Set<B>> map, A key, B value) {
        Set<B> values = map.get(key);
        if (values != null && values.remove(value) && values.isEmpty()) {
            map.remove(key);
        }
    }
}
