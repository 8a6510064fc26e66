package io.windlass.controller;

import io.windlass.cache.Change;
import io.windlass.cache.Store;
import io.windlass.json.JsonObject;
import io.windlass.queue.Priority;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;
import io.windlass.resource.UndecodableException;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns changes in one controller's caches into keys. */
final class Triggers {
    private static final Logger LOG = LoggerFactory.getLogger(Controller.class);

    private final Definition<?> definition;
    private final Caches caches;
    private final Wakeups wakeups;
    private final Store own;

    /** What the controller declared for one kind. */
    private record Source(
            ResourceType type,
            boolean isOwnKind,
            @Nullable BiPredicate<JsonObject, JsonObject> filter,
            @Nullable Predicate<JsonObject> ignoredWhenNew,
            List<Definition.Trigger<?>> triggers) {}

    Triggers(Definition<?> definition, Caches caches, Wakeups wakeups) {
        this.definition = definition;
        this.caches = caches;
        this.wakeups = wakeups;
        this.own = caches.store(definition.kind());
    }

    /** Returns what enqueues the keys for a change in the cache of this kind. */
    Consumer<Change> forChangesOf(ResourceType type) {
        Source source = new Source(
                type,
                type.equals(definition.kind().resource()),
                definition.filters().get(type),
                definition.ignoredWhenNew().get(type),
                definition.triggers().stream()
                        .filter(trigger -> trigger.kind().resource().equals(type))
                        .toList());
        return source.isOwnKind() || !source.triggers().isEmpty() ? change -> changed(source, change) : change -> {};
    }

    private void changed(Source source, Change change) {
        if (!source.isOwnKind() && hasNothingToWake()) {
            return;
        }
        JsonObject before = change.before();
        JsonObject after = change.after();
        boolean isNews = change.cause() == Change.Cause.NEWS;
        if (isNews && after != null && !matters(source, before, after)) {
            return;
        }
        Set<ObjectKey> keys = new LinkedHashSet<>();
        if (source.isOwnKind()) {
            keys.add(ObjectKey.of(change.latest()));
        }
        for (Definition.Trigger<?> trigger : source.triggers()) {
            addKeys(trigger, after, keys);
            addKeys(trigger, isNews ? before : null, keys);
        }
        if (!keys.isEmpty()) {
            Wakeups.Revision cause = Wakeups.Revision.of(source.type(), change);
            for (ObjectKey key : keys) {
                wakeups.wake(key, isNews ? Priority.FRESH : Priority.BACKGROUND, cause);
            }
        }
    }

    /**
     * A controller without objects runs no filter and no mapper, so an unused feature costs nothing for each event. An
     * object that arrives later is enqueued by its own event, and its reconcile reads this change from the cache.
     */
    private boolean hasNothingToWake() {
        return definition.handlers().gone() == null && own.size() == 0;
    }

    private void addKeys(Definition.Trigger<?> trigger, @Nullable JsonObject object, Set<ObjectKey> keys) {
        Collection<ObjectKey> mapped = map(trigger, object);
        if (!mapped.isEmpty()) {
            keys.addAll(mapped);
        }
    }

    /** Enqueues every object, highest resourceVersion first: those are the likeliest to have unfinished work. */
    void wakeAll() {
        own.list().stream()
                .map(Metadata::of)
                .sorted(Comparator.comparing((Metadata metadata) ->
                                metadata.resourceVersion().length())
                        .thenComparing(Metadata::resourceVersion)
                        .reversed())
                .forEach(metadata -> wakeups.wake(metadata.key(), Priority.BACKGROUND));
        if (definition.handlers().gone() != null) {
            for (Definition.Trigger<?> trigger : definition.triggers()) {
                caches.store(trigger.kind()).list().stream()
                        .flatMap(object -> map(trigger, object).stream())
                        .filter(key -> own.get(key) == null)
                        .forEach(key -> wakeups.wake(key, Priority.BACKGROUND));
            }
        }
    }

    private static boolean matters(Source source, @Nullable JsonObject before, JsonObject after) {
        BiPredicate<JsonObject, JsonObject> filter = source.filter();
        try {
            if (before == null) {
                return source.ignoredWhenNew() == null
                        || !source.ignoredWhenNew().test(after);
            }
            return filter == null
                    || Metadata.of(before).isDeleting() != Metadata.of(after).isDeleting()
                    || filter.test(before, after);
        } catch (RuntimeException e) {
            // The filter threw, so enqueue the key. Its reconcile reports what is wrong with the object.
            return true;
        }
    }

    private Collection<ObjectKey> map(Definition.Trigger<?> trigger, @Nullable JsonObject object) {
        if (object == null) {
            return List.of();
        }
        try {
            return trigger.keysFor(object, caches);
        } catch (UndecodableException e) {
            LOG.warn("{} is not woken: {}", definition.name(), e.getMessage());
        } catch (RuntimeException e) {
            LOG.error(
                    "{} is not woken by {} {}: its mapper threw",
                    definition.name(),
                    trigger.kind(),
                    ObjectKey.of(object),
                    e);
        }
        return List.of();
    }
}
