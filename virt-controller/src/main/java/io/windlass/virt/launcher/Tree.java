package io.windlass.virt.launcher;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds one JSON object. As in Go's encoding, a field that is null, an empty string or an empty list is left out. */
final class Tree {
    private final Map<String, Json> fields = new HashMap<>();

    static JsonObject of(String key, String value) {
        return JsonObject.EMPTY.with(key, value);
    }

    static JsonObject of(String key, Json value) {
        return JsonObject.EMPTY.with(key, value);
    }

    static JsonObject ofStrings(Map<String, String> entries) {
        return JsonObject.of(Maps.transformValues(entries, Json::of));
    }

    static Tree named(String name) {
        return new Tree().put("name", name);
    }

    @CanIgnoreReturnValue
    Tree put(String key, @Nullable Json value) {
        if (value != null) {
            fields.put(key, value);
        }
        return this;
    }

    @CanIgnoreReturnValue
    Tree put(String key, @Nullable String value) {
        return value == null || value.isEmpty() ? this : put(key, Json.of(value));
    }

    @CanIgnoreReturnValue
    Tree put(String key, Collection<? extends Json> values) {
        return values.isEmpty() ? this : put(key, JsonArray.of(values));
    }

    @CanIgnoreReturnValue
    Tree strings(String key, List<String> values) {
        return put(key, Lists.transform(values, Json::of));
    }

    @CanIgnoreReturnValue
    Tree number(String key, long value) {
        return put(key, Json.of(value));
    }

    @CanIgnoreReturnValue
    Tree flag(String key, @Nullable Boolean value) {
        return value == null ? this : put(key, Json.of(value));
    }

    JsonObject build() {
        return JsonObject.of(fields);
    }
}
