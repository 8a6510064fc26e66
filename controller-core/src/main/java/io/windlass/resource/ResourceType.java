package io.windlass.resource;

import io.windlass.json.JsonObject;
import io.windlass.stability.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Where the API server keeps one kind of object.
 *
 * @param group empty for the core group
 * @param statusSubresource whether status is written through {@code /status}
 */
public record ResourceType(
        String group, String version, String kind, String plural, boolean namespaced, boolean statusSubresource) {
    /** Returns the value of an object's {@code apiVersion}. */
    public String apiVersion() {
        return group.isEmpty() ? version : group + "/" + version;
    }

    /** Returns the object with its {@code apiVersion} and {@code kind} set. */
    @Internal
    public JsonObject stamp(JsonObject object) {
        return object.string("kind").equals(kind) && object.has("apiVersion")
                ? object
                : object.with("apiVersion", apiVersion()).with("kind", kind);
    }

    // Written out because every change is routed by its type, and the generated forms are slow until fully compiled.
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof ResourceType type
                        && plural.equals(type.plural)
                        && group.equals(type.group)
                        && version.equals(type.version)
                        && kind.equals(type.kind)
                        && namespaced == type.namespaced
                        && statusSubresource == type.statusSubresource);
    }

    @Override
    public int hashCode() {
        return plural.hashCode();
    }

    /** Returns the name that kubectl and RBAC use: {@code pods}, {@code deployments.apps}. */
    @Override
    public String toString() {
        return group.isEmpty() ? plural : plural + "." + group;
    }
}
