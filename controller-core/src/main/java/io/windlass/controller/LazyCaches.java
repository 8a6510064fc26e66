package io.windlass.controller;

import static java.util.Objects.requireNonNull;

import io.windlass.cache.Informer;
import io.windlass.health.CacheHealth;
import io.windlass.resource.ResourceType;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The caches that one controller does without until its own kind has an object. Safe for any thread. */
final class LazyCaches {

    private final List<Informer> lazy;
    private final CompletableFuture<Void> firstUse = new CompletableFuture<>();

    LazyCaches(Definition<?> definition, Map<ResourceType, Informer> informers) {

        this.lazy = informers.values().stream()
                .filter(informer -> definition.lazy().contains(informer.kind().resource()))
                .toList();
        if (!lazy.isEmpty()) {
            requireNonNull(informers.get(definition.kind().resource())).onChange(change -> firstUse.complete(null));
        }
    }

    /** Passes the caches to the action at the first object. It runs under a cache's lock, so it must not block. */
    void onFirstUse(Consumer<List<Informer>> action) {
        CompletableFuture<Void> unused = firstUse.thenRun(() -> action.accept(lazy));
    }

    boolean doesWithout(Informer informer) {
        return !firstUse.isDone() && lazy.contains(informer) && !informer.hasStarted();
    }

    /** An object is in its store a moment before {@link #doesWithout} knows of it, so each reconcile asks this. */
    boolean haveBeenListed() {
        for (Informer informer : lazy) {
            if (informer.state() != CacheHealth.State.SYNCED && informer.state() != CacheHealth.State.ABSENT) {
                return false;
            }
        }
        return true;
    }
}
