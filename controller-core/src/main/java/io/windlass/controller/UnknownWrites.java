package io.windlass.controller;

import io.windlass.cache.Change;
import io.windlass.client.ApiException;
import io.windlass.client.Fence;
import io.windlass.expectations.Child;
import io.windlass.expectations.Expectation;
import io.windlass.expectations.Expectations;
import io.windlass.expectations.Sighting;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Holds each key that has a write of unknown outcome, until the watch or the server says what became of it. */
final class UnknownWrites {
    /** How long the watch gets to show the write, and the write to land, before the server is asked. */
    private static final Duration PATIENCE = Duration.ofMillis(500);

    private final Expectations<ObjectKey> expectations = new Expectations<>();
    private final Map<ObjectKey, Long> heldSince = new ConcurrentHashMap<>();
    private final Services services;

    UnknownWrites(Services services) {
        this.services = services;
    }

    WritePath pathFor(ObjectKey key, Fence term, Wakeups.Pending pending) {
        return new WritePath(services, expectations, key, term, pending);
    }

    /** Returns the keys whose write of unknown outcome this watch event confirms. */
    List<ObjectKey> observe(ResourceType type, Change change) {

        Metadata metadata = Metadata.of(change.latest());
        Sighting.State state = change.after() == null
                ? Sighting.State.GONE
                : metadata.isDeleting() ? Sighting.State.DELETING : Sighting.State.LIVE;
        List<ObjectKey> freed = expectations.observe(
                new Sighting(WritePath.child(type, metadata.key()), metadata.uid(), metadata.resourceVersion(), state));
        // Only held keys are enqueued. Any other is still in the reconcile that made the write.
        return freed.isEmpty()
                ? freed
                : freed.stream().filter(heldSince::containsKey).toList();
    }

    /** Returns how much longer the key is held before the server is asked, if it is held at all. */
    Optional<Duration> hold(ObjectKey key) {
        if (expectations.isSatisfied(key)) {
            heldSince.remove(key);
            return Optional.empty();
        }
        long since =
                heldSince.computeIfAbsent(key, unused -> services.scheduler().nanoTime());
        return Optional.of(PATIENCE.minus(services.scheduler().since(since)));
    }

    /**
     * Asks the server about each of the key's writes, and puts the answers into the caches.
     *
     * @throws ApiException if it does not answer. The key stays held
     */
    void settle(ObjectKey key) {
        for (Expectation expectation : expectations.pending(key)) {
            Child child = expectation.child();
            services.informers().byType().forEach((type, informer) -> {
                if (type.toString().equals(child.kind()) && !child.name().isEmpty()) {
                    informer.refresh(ObjectKey.of(child.namespace(), child.name()));
                }
            });
            expectations.withdraw(key, expectation);
        }
        heldSince.remove(key);
    }

    List<String> describe(ObjectKey key) {
        return expectations.pending(key).stream().map(Expectation::toString).toList();
    }

    boolean any() {
        return !expectations.isEmpty();
    }

    void forget(ObjectKey key) {
        expectations.forget(key);
        heldSince.remove(key);
    }
}
