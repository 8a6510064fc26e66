package io.windlass.testkit.fake;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.json.JsonObject;
import io.windlass.resource.ObjectKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The part of etcd: objects by kind and key, one version counter, and the changes since the last compaction. */
final class Storage {
    private final Map<String, NavigableMap<ObjectKey, JsonObject>> objects = new TreeMap<>();
    private final List<Revision> history = new ArrayList<>();
    private final List<Consumer<Revision>> listeners = new ArrayList<>();
    private long compacted = 1;

    /** One change. Of {@code before} and {@code after}, at most one is null. */
    record Revision(
            long version,
            Catalog.Served kind,
            @Nullable JsonObject before,
            @Nullable JsonObject after) {
        JsonObject latest() {
            return after != null ? after : requireNonNull(before);
        }
    }

    long version() {
        return compacted + history.size();
    }

    void onChange(Consumer<Revision> listener) {
        listeners.add(listener);
    }

    @Nullable
    JsonObject get(String kind, ObjectKey key) {
        return of(kind).get(key);
    }

    NavigableMap<ObjectKey, JsonObject> of(String kind) {
        return objects.getOrDefault(kind, Collections.emptyNavigableMap());
    }

    List<JsonObject> all() {
        List<JsonObject> all = new ArrayList<>();
        objects.values().forEach(kind -> all.addAll(kind.values()));
        return all;
    }

    /** Stores the object at the next version, and returns it so. */
    JsonObject put(Catalog.Served kind, JsonObject object) {
        JsonObject stored = atVersion(object, version() + 1);
        JsonObject before =
                objects.computeIfAbsent(kind.name(), unused -> new TreeMap<>()).put(ObjectKey.of(object), stored);
        record(new Revision(version() + 1, kind, before, stored));
        return stored;
    }

    /** Removes an object that exists, and returns its last state at the version of the removal. */
    @CanIgnoreReturnValue
    JsonObject remove(Catalog.Served kind, ObjectKey key) {
        JsonObject before = requireNonNull(of(kind.name()).remove(key));
        long version = version() + 1;
        record(new Revision(version, kind, before, null));
        return atVersion(before, version);
    }

    boolean remembers(long version) {
        return version >= compacted;
    }

    List<Revision> since(long version) {
        return history.subList((int) (Math.min(version, version()) - compacted), history.size());
    }

    /** Forgets the history. It takes a version itself, so that every earlier one has expired. */
    void compact() {
        compacted = version() + 1;
        history.clear();
    }

    static JsonObject atVersion(JsonObject object, long version) {
        return object.edit("metadata", metadata -> metadata.with("resourceVersion", Long.toString(version)));
    }

    private void record(Revision revision) {
        history.add(revision);
        listeners.forEach(listener -> listener.accept(revision));
    }
}
