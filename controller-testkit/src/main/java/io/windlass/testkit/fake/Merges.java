package io.windlass.testkit.fake;

import static java.util.Objects.requireNonNull;

import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies merge patches and strategic merge patches, which differ in how they treat lists. */
final class Merges {
    private static final String DIRECTIVE = "$patch";
    private static final String REMOVE_VALUES = "$deleteFromPrimitiveList/";

    private Merges() {}

    static JsonObject merge(JsonObject stored, JsonObject patch, ListKeys keys) {
        JsonObject merged = stored;
        for (String field : patch.keys()) {
            Json value = requireNonNull(patch.get(field));
            if (keys != ListKeys.BUILT_IN || !field.startsWith("$")) {
                merged = merged.with(field, mergeValue(field, merged.get(field), value, keys));
            } else if (field.startsWith(REMOVE_VALUES)) {
                String list = field.substring(REMOVE_VALUES.length());
                List<Json> unwanted = patch.array(field).elements();
                merged = merged.with(list, merged.array(list).filter(entry -> !unwanted.contains(entry)));
            } else if (field.equals(DIRECTIVE) && value.equals(Json.of("replace"))) {
                return patch.without(DIRECTIVE);
            } else {
                throw new NotModelledException("the strategic merge directive " + field + ": " + value);
            }
        }
        return merged;
    }

    private static @Nullable Json mergeValue(String field, @Nullable Json stored, Json patch, ListKeys keys) {
        if (patch instanceof JsonObject object) {
            return keys == ListKeys.BUILT_IN && deletes(object)
                    ? null
                    : merge(stored instanceof JsonObject old ? old : JsonObject.EMPTY, object, keys);
        }
        if (patch instanceof JsonArray list && stored instanceof JsonArray old && keys.merges(field, old)) {
            return list.isEmpty() || keys.merges(field, list) ? mergeList(field, old, list, keys) : list;
        }
        return patch.equals(Json.Literal.NULL) ? null : patch;
    }

    private static JsonArray mergeList(String field, JsonArray stored, JsonArray patch, ListKeys keys) {
        List<Json> merged = new ArrayList<>(stored.elements());
        for (Json entry : patch) {
            Json old = keys.counterpart(field, stored, entry);
            Json changed = mergeValue("", old, entry, keys);
            int place = old == null ? -1 : merged.indexOf(old);
            if (place >= 0) {
                merged.remove(place);
            }
            if (changed != null) {
                merged.add(place >= 0 ? place : merged.size(), changed);
            }
        }
        return JsonArray.of(merged);
    }

    private static boolean deletes(JsonObject patch) {
        return patch.string(DIRECTIVE).equals("delete");
    }
}
