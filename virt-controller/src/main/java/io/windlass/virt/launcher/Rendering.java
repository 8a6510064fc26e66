package io.windlass.virt.launcher;

import io.windlass.json.JsonObject;

/** A launcher pod, or why there can be none. */
public sealed interface Rendering {
    /** The pod, with its name, namespace and owner, ready to create. */
    record Rendered(JsonObject pod, MemoryOverhead overhead) implements Rendering {}

    /**
     * There can be no pod as things stand. Some causes, such as a missing ConfigMap, are not watched: try again later.
     *
     * @param reason for the condition and the event: {@code Unsupported}, {@code FailedPvcNotFound} or {@code FailedCreate}
     */
    record Unrenderable(String reason, String message) implements Rendering {}
}
