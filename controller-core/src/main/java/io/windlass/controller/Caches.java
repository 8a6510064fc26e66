package io.windlass.controller;

import io.windlass.cache.Index;
import io.windlass.cache.Informer;
import io.windlass.cache.Store;
import io.windlass.health.CacheHealth;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;
import io.windlass.resource.UndecodableException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Reads the caches of the kinds that a controller has declared. Nothing here asks the server, or blocks.
 * Safe for any thread.
 *
 * <p>Each call returns new copies, and lists are sorted by key. Reading a kind that was not declared throws
 * {@link IllegalStateException}. Reading an object that does not fit its Java type throws
 * {@link UndecodableException}, since leaving it out would pass it off as deleted; read {@link Kind#raw} to go on
 * without it.
 */
public sealed class Caches permits Context {
    final Map<ResourceType, Informer> informers;

    Caches(Map<ResourceType, Informer> informers) {
        this.informers = informers;
    }

    /** Returns the object with this key. */
    public <R> Optional<R> get(Kind<R> kind, ObjectKey key) {
        ObjectKey scoped = kind.resource().namespaced() ? key : ObjectKey.named(key.name());
        return Optional.ofNullable(store(kind).get(scoped)).map(kind::decode);
    }

    /** Returns every object of the kind. */
    public <R> List<R> list(Kind<R> kind) {
        return decode(kind, store(kind).list());
    }

    /** Returns the objects of one namespace. */
    public <R> List<R> list(Kind<R> kind, String namespace) {
        return decode(kind, store(kind).list(namespace));
    }

    /** Returns the objects for which the index gives this value. */
    public <R> List<R> byIndex(Index<R> index, String value) {
        return byIndex(index, value, index.kind());
    }

    /** Returns the objects for which the index gives this value, read as another type than the index's own. */
    public <R> List<R> byIndex(Index<?> index, String value, Kind<R> readAs) {
        return decode(readAs, store(index.kind()).byIndex(index.name(), value));
    }

    /** Returns the objects that {@code owner} controls, by its UID. Those that are being deleted are among them. */
    public <R> List<R> controlledBy(Kind<R> kind, Metadata owner) {
        List<R> children = new ArrayList<>();
        for (JsonObject child : store(kind).controlledBy(owner.uid())) {
            // An owner reference cannot cross namespaces, so one that seems to is forged.
            if (owner.namespace().isEmpty() || Metadata.of(child).namespace().equals(owner.namespace())) {
                children.add(kind.decode(child));
            }
        }
        return Collections.unmodifiableList(children);
    }

    /** Returns whether the server has the kind. Only an optional kind can be absent, and it then reads as empty. */
    public boolean isServed(Kind<?> kind) {
        return informer(kind).state() == CacheHealth.State.SYNCED;
    }

    Store store(Kind<?> kind) {
        return informer(kind).store();
    }

    private Informer informer(Kind<?> kind) {
        Informer informer = informers.get(kind.resource());
        if (informer == null) {
            throw new IllegalStateException("this controller has no cache of " + kind
                    + ": declare it with owns, watches or reads, or ask the server through client()");
        }
        return informer;
    }

    private static <R> List<R> decode(Kind<R> kind, List<JsonObject> objects) {
        List<R> decoded = new ArrayList<>(objects.size());
        for (JsonObject object : objects) {
            decoded.add(kind.decode(object));
        }
        return Collections.unmodifiableList(decoded);
    }
}
