package io.windlass.testkit.fake;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Ints;
import io.windlass.client.Request;
import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import java.util.ArrayList;
import java.util.List;

/** Applies RFC 6902 patches. */
final class JsonPatches {
    private final Request request;

    private JsonPatches(Request request) {
        this.request = request;
    }

    static JsonObject apply(Request request, JsonObject stored) {
        if (!(request.body() instanceof JsonArray operations)) {
            throw Refusals.badRequest(request, "a JSON patch must be a list of operations");
        }
        JsonPatches patches = new JsonPatches(request);
        Json document = stored;
        for (JsonObject operation : operations.objects()) {
            document = patches.perform(document, operation);
        }
        if (document instanceof JsonObject object) {
            return object;
        }
        throw Refusals.patchMissed(request);
    }

    private Json perform(Json document, JsonObject operation) {
        List<String> path = steps(operation.string("path"));
        List<String> from = steps(operation.string("from"));
        Json value = requireNonNullElse(operation.get("value"), Json.Literal.NULL);
        return switch (operation.string("op")) {
            case "add" -> add(document, path, value);
            case "remove" -> remove(document, path);
            case "replace" -> path.isEmpty() ? value : replace(document, path, value);
            case "copy" -> add(document, path, find(document, from));
            case "move" -> add(remove(document, from), path, find(document, from));
            case "test" -> test(document, path, value);
            default -> throw Refusals.patchMissed(request);
        };
    }

    /** The server takes a field that is absent for null. */
    private Json test(Json document, List<String> path, Json value) {
        Json actual = !path.isEmpty() && find(document, parent(path)) instanceof JsonObject object
                ? requireNonNullElse(object.get(last(path)), Json.Literal.NULL)
                : find(document, path);
        if (!actual.equals(value)) {
            throw Refusals.patchMissed(request);
        }
        return document;
    }

    /** Unlike the RFC, the server lets a field that is absent be replaced. */
    private Json replace(Json document, List<String> path, Json value) {
        return add(find(document, parent(path)) instanceof JsonObject ? document : remove(document, path), path, value);
    }

    private Json add(Json document, List<String> path, Json value) {
        if (path.isEmpty()) {
            return value;
        }
        Json container = find(document, parent(path));
        if (container instanceof JsonObject object) {
            return set(document, parent(path), object.with(last(path), value));
        }
        List<Json> elements = elements(container);
        elements.add(last(path).equals("-") ? elements.size() : index(last(path), elements.size() + 1), value);
        return set(document, parent(path), JsonArray.of(elements));
    }

    private Json remove(Json document, List<String> path) {
        Json container = find(document, parent(path));
        if (container instanceof JsonObject object && object.has(last(path))) {
            return set(document, parent(path), object.without(last(path)));
        }
        List<Json> elements = elements(container);
        elements.remove(index(last(path), elements.size()));
        return set(document, parent(path), JsonArray.of(elements));
    }

    private Json set(Json document, List<String> path, Json value) {
        if (path.isEmpty()) {
            return value;
        }
        Json changed = set(find(document, path.subList(0, 1)), path.subList(1, path.size()), value);
        if (document instanceof JsonObject object) {
            return object.with(path.get(0), changed);
        }
        List<Json> elements = elements(document);
        elements.set(index(path.get(0), elements.size()), changed);
        return JsonArray.of(elements);
    }

    private Json find(Json document, List<String> path) {
        Json current = document;
        for (String step : path) {
            if (current instanceof JsonObject object && object.has(step)) {
                current = requireNonNull(object.get(step));
            } else {
                List<Json> elements = elements(current);
                current = elements.get(index(step, elements.size()));
            }
        }
        return current;
    }

    private List<Json> elements(Json value) {
        if (value instanceof JsonArray array) {
            return new ArrayList<>(array.elements());
        }
        throw Refusals.patchMissed(request);
    }

    private int index(String step, int bound) {
        Integer index = Ints.tryParse(step);
        if (index == null || index < 0 || index >= bound) {
            throw Refusals.patchMissed(request);
        }
        return index;
    }

    private List<String> parent(List<String> path) {
        if (path.isEmpty()) {
            throw Refusals.patchMissed(request);
        }
        return path.subList(0, path.size() - 1);
    }

    private static String last(List<String> path) {
        return path.get(path.size() - 1);
    }

    private static List<String> steps(String pointer) {
        String[] parts = pointer.split("/", -1);
        List<String> steps = new ArrayList<>(parts.length);
        for (int i = 1; i < parts.length; i++) {
            steps.add(parts[i].replace("~1", "/").replace("~0", "~"));
        }
        return steps;
    }
}
