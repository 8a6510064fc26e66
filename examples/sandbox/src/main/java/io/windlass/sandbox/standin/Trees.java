package io.windlass.sandbox.standin;

import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import io.windlass.resource.Metadata;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Reading and editing objects as trees. */
final class Trees {
    private Trees() {}

    static JsonObject yaml(String text) {
        return Yaml.objects(text).get(0);
    }

    /** Returns an object of strings, from keys and values in turn. */
    static JsonObject strings(String... keysAndValues) {
        JsonObject object = JsonObject.EMPTY;
        for (int i = 0; i < keysAndValues.length; i += 2) {
            object = object.with(keysAndValues[i], keysAndValues[i + 1]);
        }
        return object;
    }

    static JsonObject named(Metadata metadata) {
        return JsonObject.EMPTY.with("metadata", metadata.json());
    }

    static JsonObject editMetadata(JsonObject object, UnaryOperator<Metadata> change) {
        return object.with("metadata", change.apply(Metadata.of(object)).json());
    }

    /** Fills in what the object lacks, at every depth. */
    static JsonObject withDefaults(JsonObject object, JsonObject defaults) {
        JsonObject filled = object;
        for (String key : defaults.keys()) {
            Json given = object.get(key);
            if (given == null || given.equals(Json.Literal.NULL)) {
                filled = filled.with(key, defaults.get(key));
            } else if (given instanceof JsonObject inner && defaults.get(key) instanceof JsonObject innerDefaults) {
                filled = filled.with(key, withDefaults(inner, innerDefaults));
            }
        }
        return filled;
    }

    static Optional<JsonObject> entry(JsonArray list, String field, String value) {
        return list.objects().stream()
                .filter(entry -> entry.string(field).equals(value))
                .findFirst();
    }

    static JsonArray mapEntries(JsonArray list, UnaryOperator<JsonObject> change) {
        return JsonArray.of(list.objects().stream().map(change).toList());
    }

    static boolean holds(JsonObject status, String condition) {
        return entry(status.array("conditions"), "type", condition)
                .filter(found -> found.string("status").equals("True"))
                .isPresent();
    }

    /** Sets a condition, unless it has this status and reason already. */
    static JsonObject withCondition(JsonObject status, String type, boolean holds, String reason, Instant now) {
        JsonObject plain = strings("type", type, "status", holds ? "True" : "False");
        JsonArray all = status.array("conditions");
        JsonObject old = entry(all, "type", type).orElse(JsonObject.EMPTY);
        if (old.string("status").equals(plain.string("status"))
                && old.string("reason").equals(reason)) {
            return status;
        }
        JsonObject wanted = (reason.isEmpty() ? plain : plain.with("reason", reason))
                .with("lastProbeTime", Json.Literal.NULL)
                .with("lastTransitionTime", time(now));
        return status.with(
                "conditions", old.isEmpty() ? all.plus(wanted) : all.map(each -> each.equals(old) ? wanted : each));
    }

    static JsonObject withoutCondition(JsonObject status, String type) {
        return status.with(
                "conditions",
                status.array("conditions")
                        .filter(each -> !(each instanceof JsonObject condition
                                && condition.string("type").equals(type))));
    }

    static String time(Instant instant) {
        return instant.truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
