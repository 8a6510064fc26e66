package io.windlass.virt.launcher;

import com.google.common.collect.Maps;
import io.windlass.json.Amount;
import io.windlass.json.JsonObject;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A container's requests and limits while they are worked out. */
final class ResourceList {
    static final String CPU = "cpu";
    static final String MEMORY = "memory";
    static final String STORAGE = "ephemeral-storage";

    /** Room for logs and sockets, so that a container is not the first to be evicted when the node's disk fills. */
    static final Amount SCRATCH_SPACE = Amount.parse("50M");

    final Map<String, Amount> requests;
    final Map<String, Amount> limits;

    ResourceList(Map<String, Amount> requests, Map<String, Amount> limits) {
        this.requests = new HashMap<>(requests);
        this.limits = new HashMap<>(limits);
    }

    /** Asks for exactly this much, where the instance does not say otherwise. */
    void reserve(String resource, Amount amount) {
        requests.putIfAbsent(resource, amount);
        limits.putIfAbsent(resource, amount);
    }

    /** Raises the request, and the limit if there is one. */
    void raise(String resource, Amount more) {
        requests.merge(resource, more, Amount::plus);
        limits.computeIfPresent(resource, (name, limit) -> limit.plus(more));
    }

    JsonObject toJson() {
        return new Tree()
                .put("requests", toJson(requests))
                .put("limits", toJson(limits))
                .build();
    }

    private static @Nullable JsonObject toJson(Map<String, Amount> amounts) {
        return amounts.isEmpty() ? null : Tree.ofStrings(Maps.transformValues(amounts, Amount::toString));
    }
}
