package io.windlass.testkit.fake;

import com.google.common.collect.ImmutableSet;
import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** Knows which lists merge entry by entry. The fake has no schemas, so it goes by the name of the field. */
enum ListKeys {
    /** Every list is replaced whole, as by a merge patch. */
    NONE,
    /** Only metadata's lists merge, as in a custom resource. */
    METADATA,
    BUILT_IN;

    private static final ImmutableSet<String> BY_NAME = ImmutableSet.of(
            "containers",
            "initContainers",
            "ephemeralContainers",
            "env",
            "volumes",
            "imagePullSecrets",
            "schedulingGates",
            "secrets",
            "webhooks");

    /** Returns what tells an entry of this list from the others, or null if the list is replaced whole. */
    @Nullable
    Json identity(String field, Json entry) {
        if (this == NONE) {
            return null;
        }
        if (!(entry instanceof JsonObject object)) {
            return field.equals("finalizers") ? entry : null;
        }
        if (field.equals("ownerReferences")) {
            return object.get("uid");
        }
        return this == METADATA
                ? null
                : switch (field) {
                    case "conditions" -> object.get("type");
                    case "volumeMounts" -> object.get("mountPath");
                    case "volumeDevices" -> object.get("devicePath");
                    case "ports" -> object.get(object.has("containerPort") ? "containerPort" : "port");
                    default -> BY_NAME.contains(field) ? object.get("name") : null;
                };
    }

    boolean merges(String field, JsonArray list) {
        return !list.isEmpty() && list.elements().stream().allMatch(entry -> identity(field, entry) != null);
    }

    /** Returns the entry of the list that has the same identity as {@code entry}, or null. */
    @Nullable
    Json counterpart(String field, @Nullable Json list, Json entry) {
        Json identity = identity(field, entry);
        if (identity != null && list instanceof JsonArray array) {
            for (Json candidate : array) {
                if (identity.equals(identity(field, candidate))) {
                    return candidate;
                }
            }
        }
        return null;
    }
}
