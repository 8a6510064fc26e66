package io.windlass.virt.config;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.controller.Caches;
import io.windlass.controller.ControllerBuilder;
import io.windlass.json.JsonException;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.api.KubeVirt;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the KubeVirt resource of one namespace. Share one among the controllers; it is safe for any thread.
 *
 * <p>A resource counts once the operator has given it a phase, and until it is deleted. While there is none, or it is
 * invalid, the last good configuration stays in effect, as it does in virt-api and virt-handler.
 */
public final class ConfigSource {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigSource.class);
    private static final Kind<JsonObject> KUBEVIRT = KubeVirt.KIND.raw();

    private final String namespace;
    private volatile Reading latest = new Reading(JsonObject.EMPTY, ClusterConfig.DEFAULTS);

    private record Reading(JsonObject resource, ClusterConfig config) {}

    /** Follows the resource in the namespace that KubeVirt is installed in. */
    public ConfigSource(String namespace) {
        this.namespace = namespace;
    }

    /** Lets a controller call {@link #current}. It runs whether or not the cluster has the KubeVirt kind. */
    @CanIgnoreReturnValue
    public <T> ControllerBuilder<T> declare(ControllerBuilder<T> controller) {
        return controller.optional(KUBEVIRT);
    }

    /** Does what {@link #declare} does, and wakes every object of the controller's kind when the settings change. */
    @CanIgnoreReturnValue
    public <T> ControllerBuilder<T> declareWaking(ControllerBuilder<T> controller, Kind<T> kind) {
        return declare(controller)
                .wakesOnlyFor(
                        KUBEVIRT,
                        resource -> List.of(
                                counts(resource),
                                resource.object("spec", "configuration"),
                                resource.object("metadata", "annotations")))
                .watches(
                        KUBEVIRT,
                        (resource, caches) -> counts(resource)
                                ? caches.list(kind.raw()).stream()
                                        .map(ObjectKey::of)
                                        .toList()
                                : List.of());
    }

    /** Returns the configuration in effect. The resource is decoded only when it has changed. */
    public ClusterConfig current(Caches caches) {
        for (JsonObject resource : caches.list(KUBEVIRT, namespace)) {
            if (counts(resource)) {
                Reading known = latest;
                return known.resource().equals(resource) ? known.config() : read(resource);
            }
        }
        return latest.config();
    }

    private boolean counts(JsonObject resource) {
        Metadata metadata = Metadata.of(resource);
        return metadata.namespace().equals(namespace)
                && !metadata.isDeleting()
                && !resource.object("status").string("phase").isEmpty();
    }

    private synchronized ClusterConfig read(JsonObject resource) {
        ClusterConfig config = latest.config();
        try {
            config = ClusterConfig.of(resource);
        } catch (JsonException e) {
            LOG.error(
                    "The configuration of KubeVirt {} is invalid, so the last good one stays in effect: {}",
                    ObjectKey.of(resource),
                    e.getMessage());
        }
        latest = new Reading(resource, config);
        return config;
    }
}
