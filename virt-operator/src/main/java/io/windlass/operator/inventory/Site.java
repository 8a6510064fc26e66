package io.windlass.operator.inventory;

import com.google.common.collect.ImmutableSortedMap;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What the operator was told when it started.
 *
 * @param extraEnvironment variables for every component
 * @param isGuarded whether the API server can call the operator before the resource is deleted
 * @param webhookUrl where the API server reaches an operator that runs outside the cluster, with no path
 */
public record Site(
        String namespace,
        Images images,
        Map<String, String> extraEnvironment,
        boolean isGuarded,
        Optional<String> webhookUrl) {
    static final String EXTRA_PREFIX = "KV_IO_EXTRA_ENV_";

    /** Sorts the variables, since they are hashed. */
    public Site {
        extraEnvironment = ImmutableSortedMap.copyOf(extraEnvironment);
    }

    /** Returns the site of an operator in the cluster that has this environment. */
    public static Site of(String namespace, Images images, Map<String, String> environment) {
        Map<String, String> extra = new TreeMap<>();
        environment.forEach((name, value) -> {
            if (name.startsWith(EXTRA_PREFIX) && !name.equals(EXTRA_PREFIX)) {
                extra.put(name.substring(EXTRA_PREFIX.length()), value);
            }
        });
        return new Site(namespace, images, extra, true, Optional.empty());
    }

    /** Returns a copy for an operator that is reached at this URL. */
    public Site reachedAt(String url) {
        return new Site(namespace, images, extraEnvironment, true, Optional.of(url));
    }

    /** Returns a copy for an operator that the API server cannot reach. */
    public Site unguarded() {
        return new Site(namespace, images, extraEnvironment, false, Optional.empty());
    }

    /** Returns the variables as a container lists them. */
    static JsonArray variables(Map<String, String> environment) {
        return JsonArray.of(environment.entrySet().stream()
                .map(entry -> JsonObject.EMPTY.with("name", entry.getKey()).with("value", entry.getValue()))
                .toList());
    }
}
