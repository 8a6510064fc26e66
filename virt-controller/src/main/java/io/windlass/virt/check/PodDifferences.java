package io.windlass.virt.check;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import io.windlass.daemon.check.Finding;
import io.windlass.json.Edits;
import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lists where a rendered pod differs from a stored one, apart from what the API server and the scheduler have added.
 */
final class PodDifferences {
    /** Fields that the API server defaults, or that admission and scheduling fill in. */
    private static final Pattern FILLED_IN = Pattern.compile(
            String.join(
                    "|",
                    "metadata\\..*",
                    "spec\\.(dnsPolicy|enableServiceLinks|nodeName|overhead|preemptionPolicy|priority|schedulerName|serviceAccount|serviceAccountName)",
                    ".*\\.(defaultMode|fieldRef\\.apiVersion|httpGet\\.(path|scheme)|image\\.pullPolicy|imagePullPolicy|hostPath\\.type|protocol|terminationMessage(Path|Policy))",
                    ".*Probe\\.(failureThreshold|periodSeconds|successThreshold|timeoutSeconds)",
                    ".*\\[(kube-api-access-.*|/var/run/secrets/kubernetes\\.io/serviceaccount|node\\.kubernetes\\.io/(not-ready|unreachable).*)]"));

    /** A container's request defaults to its limit. */
    private static final Pattern REQUEST = Pattern.compile(".*\\.resources\\.requests\\..*");

    /** Each launcher waits for QEMU a different time, so that those of a node do not all give up at once. */
    private static final Pattern QEMU_TIMEOUT = Pattern.compile("(\"--qemu-timeout\",\")\\d+s");

    /** What tells the entries of a list apart. A volume can be mounted twice, so its path comes before its name. */
    private static final List<String> ENTRY_KEYS =
            List.of("mountPath", "devicePath", "name", "key", "conditionType", "containerPort");

    private static final int LONGEST_VALUE = 120;

    private PodDifferences() {}

    static List<Finding> between(JsonObject rendered, JsonObject live) {
        Map<String, Json> ours = values(rendered);
        Map<String, Json> theirs = values(live);
        return Sets.union(ours.keySet(), theirs.keySet()).stream()
                .sorted()
                .filter(path -> ours.containsKey(path)
                        ? !Edits.covers(theirs.get(path), requireNonNull(ours.get(path)))
                        : !isFilledIn(path, theirs))
                .map(path -> new Finding(path, describe(theirs.get(path), ours.get(path))))
                .toList();
    }

    /** Two long commands mostly begin alike, so lists are shown from their first difference. */
    private static String describe(@Nullable Json live, @Nullable Json rendered) {
        if (live instanceof JsonArray old && rendered instanceof JsonArray next) {
            int same = 0;
            while (same < Math.min(old.size(), next.size()) && old.get(same).equals(next.get(same))) {
                same++;
            }
            return "from item " + (same + 1) + " on, the launcher pod has " + show(from(old, same))
                    + ", and a new one would have " + show(from(next, same));
        }
        return "the launcher pod has " + show(live) + ", and a new one would have " + show(rendered);
    }

    private static JsonArray from(JsonArray list, int start) {
        return JsonArray.of(
                IntStream.range(start, list.size()).mapToObj(list::get).toList());
    }

    private static boolean isFilledIn(String path, Map<String, Json> live) {
        int entryEnd = path.lastIndexOf(']');
        return FILLED_IN.matcher(path).matches()
                || FILLED_IN.matcher(path.substring(0, entryEnd + 1)).matches()
                || path.startsWith("spec.volumes[kube-api-access-")
                || (REQUEST.matcher(path).matches()
                        && Objects.equals(live.get(path), live.get(path.replace(".requests.", ".limits."))));
    }

    private static Map<String, Json> values(JsonObject pod) {
        Metadata metadata = Metadata.of(pod);
        Map<String, Json> values = new HashMap<>();
        flatten(
                "metadata",
                Metadata.EMPTY
                        .withLabels(metadata.labels())
                        .withAnnotations(metadata.annotations())
                        .json(),
                values);
        flatten(
                "spec",
                Json.parse(QEMU_TIMEOUT.matcher(pod.object("spec").toString()).replaceAll("$1*")),
                values);
        return values;
    }

    private static void flatten(String path, Json value, Map<String, Json> values) {
        if (value instanceof JsonObject object) {
            object.forEach((field, inner) -> flatten(path + "." + field, inner, values));
        } else if (value instanceof JsonArray list && !list.objects().isEmpty()) {
            for (int i = 0; i < list.size(); i++) {
                flatten(path + "[" + identity(list.get(i)).orElse(Integer.toString(i)) + "]", list.get(i), values);
            }
        } else {
            values.put(path, value);
        }
    }

    private static Optional<String> identity(Json entry) {
        return entry instanceof JsonObject object
                ? ENTRY_KEYS.stream()
                        .map(object::get)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .map(key -> key instanceof Json.Text text ? text.value() : key.toString())
                : Optional.empty();
    }

    private static String show(@Nullable Json value) {
        return value == null ? "nothing" : Ascii.truncate(value.toString(), LONGEST_VALUE, "...");
    }
}
