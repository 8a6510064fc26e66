package io.windlass.controller;

import static java.util.Objects.requireNonNull;

import io.windlass.cache.Informer;
import io.windlass.client.Fence;
import io.windlass.health.CacheHealth;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Holds back the keys of a namespace that is chosen by label, until each of the controller's caches has listed it. An
 * owner whose children are not yet cached would otherwise look childless. Safe for any thread.
 */
final class NamespaceGate {
    private final List<Informer> informers;
    private final Set<ResourceType> optional;
    private final LazyCaches lazyCaches;
    private final Consumer<ObjectKey> enqueue;
    private final Map<String, Set<ObjectKey>> held = new TreeMap<>();

    NamespaceGate(Definition<?> definition, Caches caches, LazyCaches lazyCaches, Consumer<ObjectKey> enqueue) {
        Informer own = requireNonNull(caches.informers.get(definition.kind().resource()));
        // A cache with another selector may never cover the key's namespace.
        this.informers = caches.informers.values().stream()
                .filter(other -> own.followsNamespaces()
                        && other.followsNamespaces()
                        && other.options()
                                .namespaceLabels()
                                .equals(own.options().namespaceLabels()))
                .toList();
        this.optional = definition.optional();
        this.lazyCaches = lazyCaches;
        this.enqueue = enqueue;
    }

    /** Returns whether the key may be reconciled now. If not, it is enqueued once it may. */
    boolean admits(ObjectKey key) {
        return informers.isEmpty() || admitOrHold(key);
    }

    private synchronized boolean admitOrHold(ObjectKey key) {
        boolean isOpen = isOpen(key.namespace());
        if (!isOpen && isFollowed(key)) {
            held.computeIfAbsent(key.namespace(), first -> new TreeSet<>()).add(key);
        }
        return isOpen;
    }

    /** Returns the term, ended early if the namespace stops being cached: its objects then read as deleted. */
    Fence fence(Fence term, ObjectKey key) {
        return informers.isEmpty() ? term : () -> term.permitsWrites() && isOpen(key.namespace());
    }

    /** Enqueues the keys of namespaces that have become ready, and forgets those of namespaces that have gone. */
    void cachesChanged() {
        List<ObjectKey> ready = new ArrayList<>();
        synchronized (this) {
            held.entrySet().removeIf(namespace -> {
                if (isOpen(namespace.getKey())) {
                    ready.addAll(namespace.getValue());
                    return true;
                }
                return !isFollowed(namespace.getValue().iterator().next());
            });
        }
        ready.forEach(enqueue);
    }

    private boolean isFollowed(ObjectKey key) {
        return informers.stream().anyMatch(informer -> informer.covers(key));
    }

    private boolean isOpen(String namespace) {
        return informers.stream().allMatch(informer -> {
            CacheHealth.State state = informer.stateIn(namespace);
            return state == CacheHealth.State.SYNCED
                    || lazyCaches.doesWithout(informer)
                    || (state == CacheHealth.State.ABSENT
                            && optional.contains(informer.kind().resource()));
        });
    }
}
