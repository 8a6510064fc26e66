package io.windlass.expectations;

/**
 * Names an object that a key writes to.
 *
 * @param kind any text that tells kinds apart, such as {@code pods}
 * @param namespace empty for a cluster-scoped object
 */
public record Child(String kind, String namespace, String name) {
    @Override
    public String toString() {
        return kind + " " + (namespace.isEmpty() ? name : namespace + "/" + name);
    }
}
