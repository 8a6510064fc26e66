package io.windlass.client;

import io.windlass.json.Json;
import io.windlass.json.JsonObject;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;
import io.windlass.stability.Experimental;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One call to the API server, before it is encoded.
 *
 * @param key its name is empty for a list or a watch, and its namespace is empty for all namespaces
 * @param subresource empty for the object itself
 * @param parameters the query, with the API's own names, such as {@code labelSelector} and {@code dryRun}
 * @param metadataOnly whether the answer need hold only each object's metadata
 * @param fence what must still permit a write when it is sent
 */
@Experimental
public record Request(
        Verb verb,
        ResourceType type,
        ObjectKey key,
        String subresource,
        Map<String, String> parameters,
        @Nullable Json body,
        boolean metadataOnly,
        Fence fence) {
    /** Returns a request with no body and no parameters. */
    public static Request of(Verb verb, ResourceType type, ObjectKey key) {
        ObjectKey scoped = type.namespaced() ? key : ObjectKey.named(key.name());
        return new Request(verb, type, scoped, "", Map.of(), null, false, Fence.OPEN);
    }

    /** Returns a copy that is aimed at a subresource. */
    public Request withSubresource(String name) {
        return new Request(verb, type, key, name, parameters, body, metadataOnly, fence);
    }

    /** Returns a copy with one more query parameter, unless its value is empty. */
    public Request withParameter(String name, String value) {
        if (value.isEmpty()) {
            return this;
        }
        Map<String, String> more = new TreeMap<>(parameters);
        more.put(name, value);
        return new Request(verb, type, key, subresource, Collections.unmodifiableMap(more), body, metadataOnly, fence);
    }

    /** Returns a copy with this body. */
    public Request withBody(Json json) {
        return new Request(verb, type, key, subresource, parameters, json, metadataOnly, fence);
    }

    /** Returns a copy that asks for metadata alone. */
    public Request forMetadata() {
        return new Request(verb, type, key, subresource, parameters, body, true, fence);
    }

    /** Returns a copy that is sent only while the fence permits. */
    public Request withFence(Fence guard) {
        return new Request(verb, type, key, subresource, parameters, body, metadataOnly, guard);
    }

    /** Returns a query parameter, or the empty string. */
    public String parameter(String name) {
        return parameters.getOrDefault(name, "");
    }

    /** Returns whether the server is asked to check the write without storing it. */
    public boolean isDryRun() {
        return parameters.containsKey("dryRun")
                || (verb == Verb.DELETE && body instanceof JsonObject options && options.has("dryRun"));
    }

    /**
     * Checks the fence. A transport calls this after any waiting, just before it sends.
     *
     * @throws RefusedException if this is a write that the fence no longer permits
     */
    public void checkFence() {
        if (verb.isWrite() && !fence.permitsWrites()) {
            throw new RefusedException(
                    this, RefusedException.Reason.NOT_LEADING, "this process is not the leader", null);
        }
    }

    String resourceName() {
        return subresource.isEmpty() ? type.toString() : type + "/" + subresource;
    }

    /** Names the verb and the object. The body stays out, since it may hold a secret. */
    @Override
    public String toString() {
        String target = !key.name().isEmpty() ? " " + key : key.namespace().isEmpty() ? "" : " in " + key.namespace();
        return verb.right() + " " + resourceName() + target;
    }
}
