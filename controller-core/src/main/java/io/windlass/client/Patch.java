package io.windlass.client;

import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.json.JsonPatch;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * A patch, and the subresource that it is for.
 *
 * @param subresource empty for the object itself
 */
public record Patch(Verb verb, Json body, String subresource) {
    /** Returns an RFC 6902 patch. Build its operations with {@link JsonPatch}. */
    public static Patch json(List<JsonObject> operations) {
        return new Patch(Verb.JSON_PATCH, JsonArray.of(operations), "");
    }

    /** Returns an RFC 7386 patch: null removes a field, and a list is replaced whole. */
    public static Patch merge(JsonObject changes) {
        return new Patch(Verb.MERGE_PATCH, changes, "");
    }

    /** Returns a strategic merge patch, which merges lists by their keys. Only built-in kinds take one. */
    public static Patch strategic(JsonObject changes) {
        return new Patch(Verb.STRATEGIC_PATCH, changes, "");
    }

    /** Returns the same patch, sent to {@code /status}. */
    public Patch onStatus() {
        return new Patch(verb, body, "status");
    }

    /** Returns the same patch, refused unless the object has this UID. */
    public Patch ifUid(String uid) {
        return guarded("uid", uid, JsonPatch::test);
    }

    /** Returns the same patch, refused unless the object has this resource version. */
    public Patch ifVersion(String resourceVersion) {
        // A test would fail with a vague 422. Writing the version makes the server's own check answer 409.
        return guarded("resourceVersion", resourceVersion, JsonPatch::replace);
    }

    private Patch guarded(String field, String value, BiFunction<List<String>, Json, JsonObject> operation) {
        if (body instanceof JsonArray operations) {
            Json guard = operation.apply(List.of("metadata", field), Json.of(value));
            return new Patch(
                    verb,
                    JsonArray.of(Stream.concat(Stream.of(guard), operations.elements().stream())
                            .toList()),
                    subresource);
        }
        return new Patch(
                verb, ((JsonObject) body).edit("metadata", metadata -> metadata.with(field, value)), subresource);
    }
}
