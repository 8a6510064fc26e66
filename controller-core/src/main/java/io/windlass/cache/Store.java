package io.windlass.cache;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The objects of one kind and their indexes. Reads are safe for any thread, and give lists sorted by key. */
public final class Store {
    private static final Logger LOG = LoggerFactory.getLogger(Store.class);

    private final Map<String, Map<String, JsonObject>> byNamespace = new HashMap<>();
    private final Map<String, Indexed> indexes = new LinkedHashMap<>();
    private final Map<String, Index<?>> declared = new HashMap<>();
    private final Indexed byController = new Indexed(Store::controllerOf);
    private volatile int size;

    private static final class Indexed {
        final Function<JsonObject, List<String>> valuesOf;
        // Neither holds an empty collection. Remembering the values spares reading the old object at each change.
        final Map<String, SortedSet<ObjectKey>> keys = new HashMap<>();
        final Map<ObjectKey, List<String>> values = new HashMap<>();

        Indexed(Function<JsonObject, List<String>> valuesOf) {
            this.valuesOf = valuesOf;
        }

        void move(ObjectKey key, @Nullable JsonObject object) {
            List<String> old = values.getOrDefault(key, List.of());
            List<String> now = object == null ? List.of() : valuesOf.apply(object);
            if ((old.isEmpty() && now.isEmpty()) || old.equals(now)) {
                return;
            }
            old.forEach(value -> remove(value, key));
            now.forEach(value ->
                    keys.computeIfAbsent(value, unused -> new TreeSet<>()).add(key));
            values.compute(key, (unused, before) -> now.isEmpty() ? null : now);
        }

        private void remove(String value, ObjectKey key) {
            SortedSet<ObjectKey> found = keys.get(value);
            if (found != null && found.remove(key) && found.isEmpty()) {
                keys.remove(value);
            }
        }
    }

    Store() {}

    /** Returns the object with this key, or null. */
    public synchronized @Nullable JsonObject get(ObjectKey key) {
        return byNamespace.getOrDefault(key.namespace(), Map.of()).get(key.name());
    }

    /** Returns every object. */
    public synchronized List<JsonObject> list() {
        return byNamespace.keySet().stream()
                .sorted()
                .flatMap(namespace -> list(namespace).stream())
                .toList();
    }

    /** Returns the objects of one namespace. */
    public synchronized List<JsonObject> list(String namespace) {
        Map<String, JsonObject> objects = byNamespace.get(namespace);
        return objects == null ? List.of() : List.copyOf(new TreeMap<>(objects).values());
    }

    /** Returns the objects whose controlling owner has this UID. */
    public synchronized List<JsonObject> controlledBy(String uid) {
        return lookUp(byController, uid);
    }

    /**
     * Returns the objects for which the index gives this value.
     *
     * @throws IllegalStateException if the index was never added
     */
    public synchronized List<JsonObject> byIndex(String indexName, String value) {
        Indexed index = indexes.get(indexName);
        if (index == null) {
            throw new IllegalStateException(
                    "there is no index \"" + indexName + "\": declare it with index(...) on the controller");
        }
        return lookUp(index, value);
    }

    /** Returns how many objects there are. */
    public int size() {
        return size;
    }

    /**
     * Adds an index, at any time, unless it is there. An object on which it throws is left out of it.
     *
     * @throws IllegalArgumentException if another index has its name
     */
    public synchronized void addIndex(Index<?> index) {
        Index<?> namesake = declared.putIfAbsent(index.name(), index);
        if (namesake != null) {
            checkArgument(
                    namesake.equals(index),
                    "%s has two indexes named \"%s\": share one constant, or give one another name",
                    index.kind(),
                    index.name());
            return;
        }
        Indexed indexed = new Indexed(object -> {
            try {
                return List.copyOf(index.valuesOf(object));
            } catch (OutOfMemoryError fatal) {
                throw fatal;
            } catch (RuntimeException | Error e) {
                LOG.warn(
                        "{} {} is left out of the index \"{}\": {}",
                        index.kind(),
                        ObjectKey.of(object),
                        index.name(),
                        e.toString());
                return List.of();
            }
        });
        list().forEach(object -> indexed.move(ObjectKey.of(object), object));
        indexes.put(index.name(), indexed);
    }

    /** Stores the object, or removes the key if it is null. Returns what was there. */
    synchronized @Nullable JsonObject put(ObjectKey key, @Nullable JsonObject object) {
        Map<String, JsonObject> namespace = byNamespace.computeIfAbsent(key.namespace(), unused -> new HashMap<>());
        JsonObject before = object == null ? namespace.remove(key.name()) : namespace.put(key.name(), object);
        if (namespace.isEmpty()) {
            byNamespace.remove(key.namespace());
        }
        size += (object == null ? 0 : 1) - (before == null ? 0 : 1);
        byController.move(key, object);
        for (Indexed index : indexes.values()) {
            index.move(key, object);
        }
        return before;
    }

    private List<JsonObject> lookUp(Indexed index, String value) {
        SortedSet<ObjectKey> keys = index.keys.get(value);
        if (keys == null) {
            return List.of();
        }
        List<JsonObject> objects = new ArrayList<>(keys.size());
        for (ObjectKey key : keys) {
            objects.add(requireNonNull(get(key)));
        }
        return Collections.unmodifiableList(objects);
    }

    private static List<String> controllerOf(JsonObject object) {
        return Metadata.of(object)
                .controller()
                .map(owner -> List.of(owner.uid()))
                .orElse(List.of());
    }
}
