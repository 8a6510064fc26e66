package io.windlass.kubevirt.crd;

import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import java.util.List;

/**
 * A partial OpenAPI schema. It types the fields that it names and keeps all others, at every level, so that storing an
 * object under it never loses a field.
 */
record Schema(JsonObject json) {
    static final Schema OPEN =
            new Schema(JsonObject.EMPTY.with("type", "object").with("x-kubernetes-preserve-unknown-fields", true));
    static final Schema STRING = scalar("string");
    static final Schema BOOLEAN = scalar("boolean");
    static final Schema INTEGER = scalar("integer");
    static final Schema STRING_MAP =
            new Schema(JsonObject.EMPTY.with("type", "object").with("additionalProperties", STRING.json));

    private static Schema scalar(String type) {
        return new Schema(JsonObject.EMPTY.with("type", type));
    }

    /** Returns a copy in which each of the space-separated fields has this schema. */
    Schema with(String names, Schema field) {
        JsonObject properties = json.object("properties");
        for (String name : words(names)) {
            properties = properties.with(name, field.json);
        }
        return new Schema(json.with("properties", properties));
    }

    Schema required(String names) {
        return new Schema(json.with("required", JsonArray.ofStrings(words(names))));
    }

    Schema oneOf(String values) {
        return new Schema(json.with("enum", JsonArray.ofStrings(words(values))));
    }

    Schema list() {
        return new Schema(JsonObject.EMPTY.with("type", "array").with("items", json));
    }

    Schema byDefault(Json value) {
        return new Schema(json.with("default", value));
    }

    /** Sets a bound such as {@code maxItems}. The API server refuses a rule whose cost has none. */
    Schema limit(String keyword, int bound) {
        return new Schema(json.with(keyword, bound));
    }

    Schema rule(String cel, String message) {
        JsonObject rule = JsonObject.EMPTY.with("rule", cel).with("message", message);
        return new Schema(json.with(
                "x-kubernetes-validations",
                json.array("x-kubernetes-validations").plus(rule)));
    }

    static List<String> words(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split(" ", -1));
    }
}
