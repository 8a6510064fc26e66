package io.windlass.expectations;

import org.jspecify.annotations.Nullable;

/**
 * Names an object that a key writes to.
 *
 * @param kind any text that tells kinds apart, such as {@code pods}
 * @param namespace empty for a cluster-scoped object
 */
public record Child(String kind, String namespace, String name) {
    // Written out because every watch event looks one up, and the generated forms are slow until fully compiled.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Child child
                && name.equals(child.name)
                && namespace.equals(child.namespace)
                && kind.equals(child.kind);
    }

    @Override
    public int hashCode() {
        return 31 * namespace.hashCode() + name.hashCode();
    }

    @Override
    public String toString() {
        return kind + " " + (namespace.isEmpty() ? name : namespace + "/" + name);
    }
}
