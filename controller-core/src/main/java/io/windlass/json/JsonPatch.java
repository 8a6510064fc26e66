package io.windlass.json;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Builds RFC 6902 patches. A path is given as keys, which are escaped here, so any text is safe in one. */
public final class JsonPatch {
    private JsonPatch() {}

    /** Returns the operation that sets a field, or inserts into a list. */
    public static JsonObject add(List<String> path, Json value) {
        return operation("add", pointer(path)).with("value", value);
    }

    /** Returns the operation that changes a value that exists. */
    public static JsonObject replace(List<String> path, Json value) {
        return operation("replace", pointer(path)).with("value", value);
    }

    /** Returns the operation that removes a value that exists. */
    public static JsonObject remove(List<String> path) {
        return operation("remove", pointer(path));
    }

    /** Returns the operation that fails the whole patch unless the value is as given. */
    public static JsonObject test(List<String> path, Json value) {
        return operation("test", pointer(path)).with("value", value);
    }

    /** Returns the operations that turn exactly {@code before} into {@code after}; none if they are equal. */
    public static List<JsonObject> diff(JsonObject before, JsonObject after) {
        List<JsonObject> operations = new ArrayList<>();
        diffObjects("", before, after, operations);
        return operations;
    }

    private static void diffObjects(String path, JsonObject before, JsonObject after, List<JsonObject> operations) {
        for (String key : before.keys) {
            if (!after.has(key)) {
                operations.add(operation("remove", path + step(key)));
            }
        }
        after.forEach((key, value) -> {
            Json old = before.get(key);
            if (old instanceof JsonObject was && value instanceof JsonObject now) {
                if (!was.equals(now)) {
                    diffObjects(path + step(key), was, now, operations);
                }
            } else if (!value.equals(old)) {
                Codec.requireRead(key, old);
                operations.add(operation("add", path + step(key)).with("value", value));
            }
        });
    }

    private static JsonObject operation(String name, String pointer) {
        return JsonObject.EMPTY.with("op", name).with("path", pointer);
    }

    private static String pointer(List<String> path) {
        return path.stream().map(JsonPatch::step).collect(Collectors.joining());
    }

    private static String step(String key) {
        return "/" + key.replace("~", "~0").replace("/", "~1");
    }
}
