package io.windlass.resource;

import io.windlass.json.JsonObject;
import org.jspecify.annotations.Nullable;

/**
 * Names one object of a kind.
 *
 * @param namespace empty for a cluster-scoped object
 */
public record ObjectKey(String namespace, String name) implements Comparable<ObjectKey> {
    /** Returns the key of a namespaced object. */
    public static ObjectKey of(String namespace, String name) {
        return new ObjectKey(namespace, name);
    }

    /** Returns the key of a stored object. */
    public static ObjectKey of(JsonObject object) {
        JsonObject metadata = object.object("metadata");
        return new ObjectKey(metadata.string("namespace"), metadata.string("name"));
    }

    /** Returns the key of a cluster-scoped object. */
    public static ObjectKey named(String name) {
        return new ObjectKey("", name);
    }

    /** Parses {@code namespace/name}, or a bare name. */
    public static ObjectKey parse(String text) {
        int slash = text.indexOf('/');
        return slash < 0 ? named(text) : of(text.substring(0, slash), text.substring(slash + 1));
    }

    /** Returns the key of another name in the same namespace. */
    public ObjectKey sibling(String otherName) {
        return new ObjectKey(namespace, otherName);
    }

    @Override
    public int compareTo(ObjectKey other) {
        int order = namespace.compareTo(other.namespace);
        return order != 0 ? order : name.compareTo(other.name);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ObjectKey key && name.equals(key.name) && namespace.equals(key.namespace);
    }

    /** A large multiplier, because with 31 the keys of numbered names in numbered namespaces collide. */
    @Override
    public int hashCode() {
        return namespace.hashCode() * 0x9E3779B9 + name.hashCode();
    }

    @Override
    public String toString() {
        return namespace.isEmpty() ? name : namespace + "/" + name;
    }
}
