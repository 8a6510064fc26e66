package io.windlass.client;

import com.google.common.collect.Iterables;
import io.windlass.json.Json;
import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;
import io.windlass.resource.Selector;
import io.windlass.stability.Internal;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Which objects of a kind a list or a watch covers.
 *
 * @param namespace empty for all namespaces
 * @param fields dotted paths and the values that they must have. The server supports only a few paths for each kind
 * @param metadataOnly whether only each object's metadata is fetched
 */
public record Selection(String namespace, Selector labels, Map<String, String> fields, boolean metadataOnly) {
    /** Every object, whole. */
    public static final Selection ALL = new Selection("", Selector.ALL, Map.of(), false);

    /** Returns every object of one namespace; of all, if it is empty. */
    public static Selection in(String namespace) {
        return ALL.inNamespace(namespace);
    }

    /** Returns a copy for this namespace. */
    public Selection inNamespace(String other) {
        return new Selection(other, labels, fields, metadataOnly);
    }

    /** Returns a copy with this label selector. */
    public Selection labelled(Selector selector) {
        return new Selection(namespace, selector, fields, metadataOnly);
    }

    /** Returns a copy in which one more field must have a value. */
    public Selection where(String path, String value) {
        Map<String, String> more = new TreeMap<>(fields);
        more.put(path, value);
        return new Selection(namespace, labels, Collections.unmodifiableMap(more), metadataOnly);
    }

    /** Returns a copy that fetches only metadata. */
    public Selection onlyMetadata() {
        return new Selection(namespace, labels, fields, true);
    }

    /** Returns whether the server would select this whole object. */
    public boolean matches(JsonObject object) {
        Metadata metadata = Metadata.of(object);
        return covers(metadata.key())
                && labels.matches(metadata)
                && Iterables.all(fields.entrySet(), field -> holds(object, field.getKey(), field.getValue()));
    }

    /** Returns whether an object of this key could be selected. */
    @Internal
    public boolean covers(ObjectKey key) {
        return (namespace.isEmpty() || key.namespace().isEmpty() || namespace.equals(key.namespace()))
                && key.name().equals(fields.getOrDefault("metadata.name", key.name()));
    }

    private static boolean holds(JsonObject object, String path, String wanted) {
        String[] keys = path.split("\\.");
        Json value = object.object(Arrays.copyOf(keys, keys.length - 1)).get(keys[keys.length - 1]);
        if (value == null) {
            // The server leaves out a field that has its zero value, and selects by that value all the same.
            return wanted.isEmpty() || wanted.equals("false") || wanted.equals("0");
        }
        return wanted.equals(value instanceof Json.Text text ? text.value() : value.toString());
    }

    Request request(Verb verb, ResourceType type) {
        String fieldSelector = fields.entrySet().stream()
                .map(field -> field.getKey() + "=" + field.getValue().replaceAll("[\\\\,=]", "\\\\$0"))
                .collect(Collectors.joining(","));
        Request request = Request.of(verb, type, ObjectKey.of(namespace, ""))
                .withParameter("labelSelector", labels.toString())
                .withParameter("fieldSelector", fieldSelector);
        return metadataOnly ? request.forMetadata() : request;
    }
}
