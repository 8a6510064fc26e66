package io.windlass.kubevirt.k8s;

import io.windlass.json.Codec;
import io.windlass.json.Edits;
import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonException;
import io.windlass.json.JsonObject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads and writes the fields of views so that they survive a round trip through Go's types. */
public final class Fields {
    private static final Set<Json> ZERO_VALUES =
            Set.of(Json.of(""), Json.of(false), Json.of(0), JsonArray.EMPTY, JsonObject.EMPTY);

    private Fields() {}

    /** Returns the field, unless it is absent or null. */
    public static <T> Optional<T> optional(JsonObject json, String key, Class<T> type) {
        Json value = json.get(key);
        return value == null || value.equals(Json.Literal.NULL)
                ? Optional.empty()
                : Optional.of(decode(key, value, type));
    }

    /** Returns the entries of a list field; none if it is absent. */
    public static <T> List<T> list(JsonObject json, String key, Class<T> type) {
        JsonArray stored = json.array(key);
        if (stored.isEmpty()) {
            return List.of();
        }
        List<T> entries = new ArrayList<>(stored.size());
        for (Json entry : stored) {
            entries.add(decode(key, entry, type));
        }
        return Collections.unmodifiableList(entries);
    }

    private static <T> T decode(String key, Json value, Class<T> type) {
        try {
            return Codec.decode(value, type);
        } catch (JsonException e) {
            throw new IllegalArgumentException(key + " is malformed: " + e.getMessage(), e);
        }
    }

    /** Returns an object whose values are all strings, such as labels. */
    public static Map<String, String> strings(JsonObject json) {
        Map<String, String> strings = new LinkedHashMap<>();
        json.keys().forEach(key -> strings.put(key, json.string(key)));
        return Collections.unmodifiableMap(strings);
    }

    /** Sets the field, or removes it if the value is null, false, zero or empty. */
    public static JsonObject set(JsonObject json, String key, @Nullable Object value) {
        Json encoded = value == null ? null : Codec.encode(value);
        return json.with(key, encoded == null || ZERO_VALUES.contains(encoded) ? null : encoded);
    }

    /** Sets a list of records. Entries keep the stored fields that their type lacks. */
    public static <T> JsonObject setList(JsonObject json, String key, Class<T> type, List<T> entries) {
        List<T> stored = list(json, key, type);
        return stored.equals(entries)
                ? json
                : Edits.carryOver(json, set(JsonObject.EMPTY, key, stored), set(JsonObject.EMPTY, key, entries));
    }

    /** Returns the value at a path such as {@code domain.cpu.sockets}, or null. */
    public static @Nullable Json at(JsonObject json, String path) {
        int dot = path.indexOf('.');
        Json value = dot < 0 ? json.get(path) : at(json.object(path.substring(0, dot)), path.substring(dot + 1));
        return Json.Literal.NULL.equals(value) ? null : value;
    }

    /** Sets the value at a path, exactly as given. Null removes it, and adds no object above it. */
    public static JsonObject withAt(JsonObject json, String path, @Nullable Json value) {
        int dot = path.indexOf('.');
        if (dot < 0) {
            return json.with(path, value);
        }
        return value == null && at(json, path) == null
                ? json
                : json.edit(path.substring(0, dot), inner -> withAt(inner, path.substring(dot + 1), value));
    }
}
