package io.windlass.operator.inventory;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Applies merge patches to objects that no server has seen. Each method throws {@link IllegalArgumentException} for a
 * patch that makes no sense.
 */
public final class Patches {
    private static final String DIRECTIVE = "$patch";
    private static final String RETAIN = "$retainKeys";

    /** The lists that a strategic patch merges, with the fields that may tell their entries apart. */
    private static final ImmutableMap<String, List<String>> MERGE_KEYS = ImmutableMap.<String, List<String>>builder()
            .putAll(Maps.toMap(
                    List.of(
                            "containers",
                            "initContainers",
                            "env",
                            "volumes",
                            "imagePullSecrets",
                            "resourceClaims",
                            "schedulingGates",
                            "webhooks",
                            "matchConditions"),
                    list -> List.of("name")))
            .put("ports", List.of("containerPort", "port"))
            .put("volumeMounts", List.of("mountPath"))
            .put("volumeDevices", List.of("devicePath"))
            .put("hostAliases", List.of("ip"))
            .put("topologySpreadConstraints", List.of("topologyKey"))
            .buildOrThrow();

    private Patches() {}

    /** Applies an RFC 7386 patch: null removes a field, and a list is replaced whole. */
    public static JsonObject merge(JsonObject target, JsonObject patch) {
        JsonObject result = target;
        for (String key : patch.keys()) {
            Json value = patch.get(key);
            result = Json.Literal.NULL.equals(value)
                    ? result.without(key)
                    : result.with(key, value instanceof JsonObject inner ? merge(target.object(key), inner) : value);
        }
        return result;
    }

    /** Applies a strategic merge patch to one of the kinds in the inventory. New entries go to the end of a list. */
    static JsonObject strategic(JsonObject target, JsonObject patch) {
        JsonObject result = patch.string(DIRECTIVE).equals("replace") ? JsonObject.EMPTY : target;
        for (String key : patch.keys()) {
            Json value = requireNonNull(patch.get(key));
            if (key.startsWith("$")) {
                checkArgument(
                        key.equals(RETAIN) || (key.equals(DIRECTIVE) && value.equals(Json.of("replace"))),
                        "the directive %s: %s is not supported",
                        key,
                        value);
            } else {
                result = result.with(key, merged(key, result, value));
            }
        }
        if (patch.has(RETAIN)) {
            for (String key : result.keys()) {
                result = patch.array(RETAIN).strings().contains(key) ? result : result.without(key);
            }
        }
        return result;
    }

    private static @Nullable Json merged(String key, JsonObject parent, Json value) {
        if (value instanceof JsonObject inner) {
            return isDeletion(inner) ? null : strategic(parent.object(key), inner);
        }
        List<String> identity = MERGE_KEYS.get(key);
        if (value instanceof JsonArray entries && identity != null) {
            return mergedList(key, identity, parent.array(key), entries);
        }
        return value.equals(Json.Literal.NULL) ? null : value;
    }

    private static JsonArray mergedList(String list, List<String> identity, JsonArray target, JsonArray patch) {
        Json replace = JsonObject.EMPTY.with(DIRECTIVE, "replace");
        List<JsonObject> result = new ArrayList<>(patch.elements().contains(replace) ? List.of() : target.objects());
        for (Json element : patch.filter(entry -> !entry.equals(replace))) {
            JsonObject entry = element instanceof JsonObject object ? object : JsonObject.EMPTY;
            String key = identity.stream()
                    .filter(entry::has)
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException(
                            "an entry of " + list + " lacks its " + String.join(" or ", identity)));
            Predicate<JsonObject> same = other -> Objects.equals(other.get(key), entry.get(key));
            if (isDeletion(entry)) {
                result.removeIf(same);
            } else if (result.stream().anyMatch(same)) {
                result.replaceAll(other -> same.test(other) ? strategic(other, entry) : other);
            } else {
                result.add(strategic(JsonObject.EMPTY, entry));
            }
        }
        return JsonArray.of(result);
    }

    private static boolean isDeletion(JsonObject patch) {
        return patch.string(DIRECTIVE).equals("delete");
    }
}
