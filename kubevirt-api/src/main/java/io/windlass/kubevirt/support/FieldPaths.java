package io.windlass.kubevirt.support;

import static com.google.common.base.Preconditions.checkArgument;

import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the paths of {@link FieldSupport}, and follows them through objects and schemas. */
final class FieldPaths {
    private static final String EACH = "[]";

    private FieldPaths() {}

    /** Turns {@code a.{b,c}} into {@code a.b} and {@code a.c}. Braces may nest. */
    static List<String> expand(String pattern) {
        int close = pattern.indexOf('}');
        int open = pattern.lastIndexOf('{', close < 0 ? pattern.length() : close);
        checkArgument((open < 0) == (close < 0), "the braces of \"%s\" do not match", pattern);
        if (open < 0) {
            return List.of(pattern);
        }
        return Arrays.stream(pattern.substring(open + 1, close).split(","))
                .map(choice -> pattern.substring(0, open) + choice.strip() + pattern.substring(close + 1))
                .flatMap(narrower -> expand(narrower).stream())
                .distinct()
                .toList();
    }

    /** Splits {@code a[].b} into {@code a}, {@code []} and {@code b}. */
    static List<String> steps(String path) {
        return List.of(path.replace(EACH, "." + EACH).split("\\."));
    }

    /** Returns whether {@code path} is {@code ancestor} or lies under it. */
    static boolean covers(String ancestor, String path) {
        return path.equals(ancestor) || path.startsWith(ancestor + ".") || path.startsWith(ancestor + EACH);
    }

    /** Adds the place of each value that is at the end of the steps and passes the test. */
    static void find(JsonObject object, List<String> steps, Predicate<Json> test, Consumer<String> found) {
        find(object, steps, new int[steps.size()], 0, test, found);
    }

    private static void find(
            @Nullable Json at,
            List<String> steps,
            int[] indexes,
            int depth,
            Predicate<Json> test,
            Consumer<String> found) {
        if (depth == steps.size()) {
            if (at != null && test.test(at)) {
                found.accept(place(steps, indexes));
            }
        } else if (at instanceof JsonObject object) {
            find(object.get(steps.get(depth)), steps, indexes, depth + 1, test, found);
        } else if (at instanceof JsonArray array && steps.get(depth).equals(EACH)) {
            for (int i = 0; i < array.size(); i++) {
                indexes[depth] = i;
                find(array.get(i), steps, indexes, depth + 1, test, found);
            }
        }
    }

    private static String place(List<String> steps, int[] indexes) {
        return IntStream.range(0, steps.size())
                .mapToObj(i -> steps.get(i).equals(EACH) ? "[" + indexes[i] + "]" : "." + steps.get(i))
                .collect(Collectors.joining())
                .substring(1);
    }

    /** Returns the path of every innermost field of a CRD, in any served version, less those that all objects have. */
    static Set<String> leavesOf(JsonObject crd) {
        Set<String> leaves = new TreeSet<>();
        for (JsonObject version : crd.object("spec").array("versions").objects()) {
            if (version.isTrue("served")) {
                version.object("schema", "openAPIV3Schema", "properties")
                        .without("apiVersion")
                        .without("kind")
                        .without("metadata")
                        .forEach((name, schema) -> collect(name, (JsonObject) schema, leaves));
            }
        }
        checkArgument(!leaves.isEmpty(), "this is not a CRD with a schema");
        return leaves;
    }

    private static void collect(String path, JsonObject schema, Set<String> leaves) {
        if (schema.has("items")) {
            collect(path + EACH, schema.object("items"), leaves);
        } else if (schema.object("properties").isEmpty()) {
            leaves.add(path);
        } else {
            schema.object("properties")
                    .forEach((name, inner) -> collect(path + "." + name, (JsonObject) inner, leaves));
        }
    }
}
