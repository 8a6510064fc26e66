package io.windlass.controller;

import io.windlass.cache.Index;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;
import io.windlass.rights.Rights;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * All that a controller's author declared.
 *
 * @param batchPeriod how long a change of another kind waits for more; zero if it does not
 * @param kinds every kind that it reads, its own first
 * @param optional those that it can do without
 * @param lazy those whose caches it needs only once its own kind has an object
 * @param needs the rights that it declared beyond those that follow from its kinds
 * @param filters for each kind, whether an update is worth waking anything for
 * @param ignoredWhenNew for each kind, the objects whose arrival wakes nothing
 */
record Definition<T>(
        String name,
        Kind<T> kind,
        int workers,
        Duration batchPeriod,
        Map<ResourceType, Kind<?>> kinds,
        Set<ResourceType> owned,
        Set<ResourceType> optional,
        Set<ResourceType> lazy,
        List<Index<?>> indexes,
        List<Trigger<?>> triggers,
        List<Poll> polls,
        Map<ResourceType, BiPredicate<JsonObject, JsonObject>> filters,
        Map<ResourceType, Predicate<JsonObject>> ignoredWhenNew,
        Rights needs,
        Optional<Predecessor> predecessor,
        Handlers<T> handlers) {
    private static final Kind<JsonObject> EVENTS = Kind.of("v1", "Event", "events", JsonObject.class);

    String fieldManager() {
        return predecessor.map(Predecessor::fieldManager).orElse(name);
    }

    List<Kind<?>> ownedKinds() {
        return kinds.values().stream()
                .filter(one -> owned.contains(one.resource()))
                .toList();
    }

    List<String> inheritedFinalizers() {
        return predecessor.map(Predecessor::finalizers).orElse(List.of());
    }

    /** Returns what its writes need. {@code namespacesOf} gives those that a kind is cached in; none for all. */
    Rights rightsToWrite(Function<Kind<?>, List<String>> namespacesOf) {
        Rights own = needs.plus(
                Rights.to(EVENTS, "create", "patch").in(kind.resource().namespaced() ? "" : "default"));
        if (kind.resource().statusSubresource()) {
            own = own.plus(Rights.toSubresource(kind, "status", "patch"));
        }
        if (!kind.resource().statusSubresource() || handlers.deleting() != null || predecessor.isPresent()) {
            own = own.plus(Rights.to(kind, "patch"));
        }
        if (!owned.isEmpty()) {
            // Some clusters demand this of whoever sets blockOwnerDeletion in an owner reference.
            own = own.plus(Rights.toSubresource(kind, "finalizers", "update"));
        }
        return ownedKinds().stream()
                .map(child -> Rights.to(child, "create", "patch", "delete").in(namespacesOf.apply(child)))
                .reduce(own.in(namespacesOf.apply(kind)), Rights::plus);
    }

    /** Returns this controller as its {@code whenGone} handler sees it: with a key in place of the object. */
    Definition<ObjectKey> forAbsentObjects(Reconciler<ObjectKey> handler) {
        return new Definition<>(
                name,
                kind.as(ObjectKey.class),
                workers,
                batchPeriod,
                kinds,
                owned,
                optional,
                lazy,
                indexes,
                triggers,
                polls,
                filters,
                ignoredWhenNew,
                needs,
                predecessor,
                new Handlers<>(handler, "", null, null, null));
    }

    /** What is called at each stage of an object's life. {@code finalizer} is empty if the controller keeps none. */
    record Handlers<T>(
            Reconciler<T> live,
            String finalizer,
            @Nullable Reconciler<T> deleting,
            @Nullable Reconciler<ObjectKey> gone,
            @Nullable ErrorHandler<T> failed) {}

    /** Asks for keys outside the cluster. */
    record Poll(Duration period, Callable<? extends Collection<ObjectKey>> keys) {}

    /** Maps changes of one kind to keys. */
    record Trigger<R>(Kind<R> kind, Mapper<R> mapper) {
        Collection<ObjectKey> keysFor(JsonObject object, Caches caches) {
            return mapper.keysFor(kind.decode(object), caches);
        }
    }
}
