package io.windlass.sandbox.chaos;

import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A made-up history for the checker. An object is known by an id, which is its UID and, up to any '#', its name. */
final class History {
    final List<String> violations = new ArrayList<>();
    final Checker checker = new Checker(violations::add, line -> {});
    private final Map<String, Stored> objects = new HashMap<>();
    private long revision;

    History() {
        checker.beginJudging();
    }

    /** The owner is an id, or empty. The fields are YAML in flow style. */
    void create(Sort sort, String id, String owner, String fields) {
        JsonObject reference = JsonObject.EMPTY.with("uid", owner).with("controller", true);
        JsonObject object = yaml(fields)
                .with("kind", sort.toString())
                .edit(
                        "metadata",
                        metadata -> metadata.with("uid", id)
                                .with("name", id.split("#")[0])
                                .with("namespace", sort == Sort.VOLUME ? "" : User.NAMESPACE)
                                .with("ownerReferences", owner.isEmpty() ? null : JsonArray.of(reference)));
        store(id, new Stored(sort, object));
    }

    /** Replaces these top-level fields. */
    void set(String id, String fields) {
        yaml(fields).forEach((key, value) -> edit(id, object -> object.with(key, value)));
    }

    void phase(String id, String phase) {
        edit(id, object -> object.edit("status", status -> status.with("phase", phase)));
    }

    void terminate(String id) {
        edit(id, object -> object.edit("metadata", it -> it.with("deletionTimestamp", "2026-01-01T00:00:00Z")));
    }

    void remove(String id) {
        checker.delete(++revision, id);
    }

    void askToDelete(String id) {
        checker.expectDeletion(objects.get(id));
    }

    private void edit(String id, UnaryOperator<JsonObject> change) {
        store(
                id,
                new Stored(objects.get(id).sort(), change.apply(objects.get(id).json())));
    }

    private void store(String id, Stored object) {
        objects.put(id, object);
        checker.put(++revision, id, object.json());
    }

    private static JsonObject yaml(String fields) {
        return Yaml.objects("{" + fields + "}").get(0);
    }
}
