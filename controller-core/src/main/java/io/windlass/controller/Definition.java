package io.windlass.controller;

import io.windlass.cache.Index;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * All that a controller's author declared.
 *
 * @param kinds every kind that it reads, its own first
 * @param optional those that it can do without
 * @param filters for each kind, whether an update is worth waking anything for
 */
record Definition<T>(
        String name,
        Kind<T> kind,
        int workers,
        Map<ResourceType, Kind<?>> kinds,
        Set<ResourceType> owned,
        Set<ResourceType> optional,
        List<Index<?>> indexes,
        List<Trigger<?>> triggers,
        List<Poll> polls,
        Map<ResourceType, BiPredicate<JsonObject, JsonObject>> filters,
        Handlers<T> handlers) {

    /** Returns this controller as its {@code whenGone} handler sees it: with a key in place of the object. */
    Definition<ObjectKey> forAbsentObjects(Reconciler<ObjectKey> handler) {
        return new Definition<>(
                name,
                kind.as(ObjectKey.class),
                workers,
                kinds,
                owned,
                optional,
                indexes,
                triggers,
                polls,
                filters,
                new Handlers<>(handler, "", null, null));
    }

    /** What is called at each stage of an object's life. {@code finalizer} is empty if the controller keeps none. */
    record Handlers<T>(
            Reconciler<T> live,
            String finalizer,
            @Nullable Reconciler<T> deleting,
            @Nullable Reconciler<ObjectKey> gone) {}

    /** Asks for keys outside the cluster. */
    record Poll(Duration period, Callable<? extends Collection<ObjectKey>> keys) {}

    /** Maps changes of one kind to keys. */
    record Trigger<R>(Kind<R> kind, Mapper<R> mapper) {
        Collection<ObjectKey> keysFor(JsonObject object, Caches caches) {
            return mapper.keysFor(kind.decode(object), caches);
        }
    }
}
