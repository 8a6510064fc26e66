package io.windlass.controller;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.micrometer.core.instrument.MeterRegistry;
import io.windlass.cache.CacheOptions;
import io.windlass.cache.Informer;
import io.windlass.client.Client;
import io.windlass.health.CacheHealth;
import io.windlass.internal.CacheMetrics;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;
import io.windlass.time.Scheduler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A manager's caches: one for each kind, whichever controllers and Java types read it. */
final class Informers {
    private final Client client;
    private final Scheduler scheduler;
    private final MeterRegistry meters;
    private final CacheOptions defaults;
    private final Map<ResourceType, CacheOptions> options = new HashMap<>();
    private final List<Consumer<Informer>> subscribers = new ArrayList<>();
    private final Set<Informer> wanted = ConcurrentHashMap.newKeySet();
    // Replaced whole, so that the write path reads it without a lock.
    private volatile Map<ResourceType, Informer> byType = Map.of();

    Informers(Client client, Scheduler scheduler, MeterRegistry meters, CacheOptions defaults) {
        this.client = client;
        this.scheduler = scheduler;
        this.meters = meters;
        this.defaults = defaults;
    }

    synchronized void configure(Kind<?> kind, UnaryOperator<CacheOptions> change) {
        checkState(!byType.containsKey(kind.resource()), "the cache of %s is in use: set its options first", kind);
        options.put(kind.resource(), change.apply(options.getOrDefault(kind.resource(), defaults)));
    }

    /** Returns the kind's cache, and counts it among those that are {@link #wanted}. */
    @CanIgnoreReturnValue
    synchronized Informer obtain(Kind<?> kind) {
        Informer informer = declare(kind);
        if (wanted.add(informer)) {
            CacheMetrics.register(meters, kind.toString(), informer::health);
        }
        return informer;
    }

    /** Returns the kind's cache, without asking for it to be started. */
    synchronized Informer declare(Kind<?> kind) {
        Informer informer = byType.get(kind.resource());
        if (informer == null) {
            for (ResourceType other : byType.keySet()) {
                checkArgument(
                        !other.toString().equals(kind.toString()),
                        "%s is declared twice, with a different version, scope or status subresource",
                        kind);
            }
            informer = new Informer(client, kind, options.getOrDefault(kind.resource(), defaults), scheduler);
            byType = ImmutableMap.<ResourceType, Informer>builder()
                    .putAll(byType)
                    .put(kind.resource(), informer)
                    .buildOrThrow();
            for (Consumer<Informer> subscriber : subscribers) {
                subscriber.accept(informer);
            }
        }
        return informer;
    }

    /** Passes every informer to the action: those that exist, and each later one as it is made. */
    synchronized void onEach(Consumer<Informer> action) {
        byType.values().forEach(action);
        subscribers.add(action);
    }

    /** Returns the caches that have been obtained, in the order of their declaration. */
    List<Informer> wanted() {
        return byType.values().stream().filter(wanted::contains).toList();
    }

    Map<ResourceType, Informer> byType() {
        return byType;
    }

    /** Returns the cache that would show this object, or null if it is not watched. */
    @Nullable
    Informer watching(ResourceType type, ObjectKey key) {
        Informer informer = byType.get(type);
        if (informer == null) {
            byType.keySet().forEach(declared -> requireDistinct(declared, type));
        }
        return informer != null
                        && informer.stateIn(key.namespace()) == CacheHealth.State.SYNCED
                        && informer.options().covers(key)
                ? informer
                : null;
    }

    /**
     * Refuses a Kind that differs from the declared one only in name, scope or status. Its writes would bypass the
     * cache and set no owner.
     */
    private static void requireDistinct(ResourceType declared, ResourceType used) {
        checkArgument(
                !(declared.plural().equals(used.plural())
                        && declared.group().equals(used.group())
                        && declared.version().equals(used.version())),
                "%s is used with another name, scope or status subresource than it was declared with",
                used);
    }
}
