package io.windlass.operator.inventory;

import static java.util.Objects.requireNonNull;

import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A resource file of named fragments, whose strings may hold placeholders such as <code>${namespace}</code>. */
final class Template {
    static final Template PODS = new Template("pods.yaml");
    static final Template OBJECTS = new Template("objects.yaml");
    static final Template OPERATOR = new Template("operator.yaml");

    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{(\\w+)}");

    private final JsonObject fragments;

    private Template(String file) {
        try (InputStream in = requireNonNull(Template.class.getResourceAsStream(file), file)) {
            fragments = Yaml.objects(in).get(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    JsonObject object(String name, Map<String, String> values) {
        return (JsonObject) fill(requireNonNull(fragments.get(name), name), values);
    }

    List<JsonObject> objects(String name, Map<String, String> values) {
        return ((JsonArray) fill(requireNonNull(fragments.get(name), name), values)).objects();
    }

    /** Fills in the parsed tree, once, so that no value can change the structure or be taken for a placeholder. */
    private static Json fill(Json value, Map<String, String> values) {
        if (value instanceof JsonObject object) {
            JsonObject filled = object;
            for (String key : object.keys()) {
                filled = filled.with(key, fill(requireNonNull(object.get(key)), values));
            }
            return filled;
        }
        if (value instanceof JsonArray array) {
            return array.map(element -> fill(element, values));
        }
        if (value instanceof Json.Text text && text.value().contains("${")) {
            return Json.of(PLACEHOLDER
                    .matcher(text.value())
                    .replaceAll(match ->
                            Matcher.quoteReplacement(requireNonNull(values.get(match.group(1)), match.group()))));
        }
        return value;
    }
}
