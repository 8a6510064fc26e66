package io.windlass.virt.config;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.controller.Caches;
import io.windlass.controller.ControllerBuilder;
import io.windlass.json.JsonException;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.core.KubeVirt;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the KubeVirt resource of one namespace. Share one among the controllers; it is safe for any thread.
 *
 * <p>A resource counts once the operator has given it a phase. While there is none, or it is invalid, the last good
 * configuration stays in effect, as it does in virt-api and virt-handler. A process that has read only an invalid one
 * has no such configuration, and says so through {@link #problem}.
 */
public final class ConfigSource {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigSource.class);
    private static final Kind<JsonObject> KUBEVIRT = KubeVirt.KIND.raw();

    private final String namespace;
    private volatile Reading latest = new Reading(JsonObject.EMPTY, Optional.empty(), "", Optional.empty());

    private record Reading(
            JsonObject resource, Optional<ClusterConfig> lastGood, String goodVersion, Optional<String> mistake) {}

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

    /** Returns the configuration in effect. While there is a {@link #problem}, that is only the defaults. */
    public ClusterConfig current(Caches caches) {
        return reading(caches).lastGood().orElse(ClusterConfig.DEFAULTS);
    }

    /** Returns why the configuration is unknown. The defaults would give a pod more than the administrator allows. */
    public Optional<String> problem(Caches caches) {
        Reading reading = reading(caches);
        return reading.mistake().filter(mistake -> reading.lastGood().isEmpty());
    }

    /** Returns the resourceVersion that the configuration in effect was read from, or "" while there is none. */
    public String resourceVersion(Caches caches) {
        return reading(caches).goodVersion();
    }

    /** The resource is decoded only when it has changed. */
    private Reading reading(Caches caches) {
        Reading known = latest;
        for (JsonObject resource : caches.list(KUBEVIRT, namespace)) {
            if (counts(resource)) {
                return known.resource().equals(resource) ? known : read(resource);
            }
        }
        return known;
    }

    /** One that is being deleted counts too: guests go on starting for as long as they block the uninstall. */
    private boolean counts(JsonObject resource) {
        Metadata metadata = Metadata.of(resource);
        return metadata.namespace().equals(namespace)
                && !resource.object("status").string("phase").isEmpty();
    }

    private synchronized Reading read(JsonObject resource) {
        try {
            latest = new Reading(
                    resource,
                    Optional.of(ClusterConfig.of(resource)),
                    Metadata.of(resource).resourceVersion(),
                    Optional.empty());
        } catch (JsonException e) {
            String mistake =
                    "The configuration of KubeVirt " + ObjectKey.of(resource) + " is invalid: " + e.getMessage();
            LOG.error(
                    "{}. {}",
                    mistake,
                    latest.lastGood().isPresent() ? "The last good one stays in effect" : "No pod is made");
            latest = new Reading(resource, latest.lastGood(), latest.goodVersion(), Optional.of(mistake));
        }
        return latest;
    }
}
