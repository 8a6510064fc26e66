package io.windlass.cdi.config;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import io.windlass.cdi.cluster.Overhead;
import io.windlass.cdi.cluster.Settings;
import io.windlass.cdi.cluster.StorageClass;
import io.windlass.controller.Caches;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiConfig;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Works out the settings in effect from those that are asked for and from the cluster. */
final class ConfigStatus {
    static final Kind<JsonObject> CLUSTER_PROXY = Kind.of(
                    "config.openshift.io/v1", "Proxy", "proxies", JsonObject.class)
            .clusterScoped();

    private static final JsonObject STANDARD_RESOURCES = JsonObject.parse("""
            {"requests": {"cpu": "100m", "memory": "60M"}, "limits": {"cpu": "750m", "memory": "600M"}}""");

    private final CdiConfig.Spec spec;
    private final Caches caches;
    private final List<String> mistakes = new ArrayList<>();
    private final List<String> classes;

    /** A status, and the settings that were passed over in it. */
    record Outcome(CdiConfig.Status status, List<String> mistakes) {}

    private ConfigStatus(CdiConfig.Spec spec, Caches caches) {
        this.spec = spec;
        this.caches = caches;
        this.classes =
                caches.list(StorageClass.KIND).stream().map(StorageClass::name).toList();
    }

    static Outcome of(CdiConfig.Spec spec, Settings settings, Caches caches) {
        ConfigStatus builder = new ConfigStatus(spec, caches);
        Optional<UploadProxy> proxy =
                spec.uploadProxyURLOverride() == null ? UploadProxy.find(settings, caches) : Optional.empty();
        CdiConfig.Status status = new CdiConfig.Status(
                proxy.map(UploadProxy::host).orElse(spec.uploadProxyURLOverride()),
                proxy.flatMap(UploadProxy::certificates).orElse(null),
                builder.importProxy(),
                builder.scratchClass(),
                builder.resources(),
                builder.overhead(),
                Boolean.TRUE.equals(spec.preallocation()) ? Boolean.TRUE : null,
                spec.imagePullSecrets());
        return new Outcome(status, List.copyOf(builder.mistakes));
    }

    private @Nullable String scratchClass() {
        String wanted = spec.scratchSpaceStorageClass();
        if (wanted == null || wanted.isEmpty() || classes.contains(wanted)) {
            return Strings.emptyToNull(wanted);
        }
        mistakes.add("spec.scratchSpaceStorageClass names \"" + wanted + "\", which is no storage class");
        return null;
    }

    private JsonObject resources() {
        JsonObject wanted = requireNonNullElse(spec.podResourceRequirements(), JsonObject.EMPTY);
        JsonObject resources = STANDARD_RESOURCES;
        for (String bound : STANDARD_RESOURCES.keys()) {
            for (String resource : wanted.object(bound).keys()) {
                resources = resources.edit(
                        bound,
                        amounts -> amounts.with(resource, wanted.object(bound).get(resource)));
            }
        }
        return resources;
    }

    private CdiConfig.Overhead overhead() {
        CdiConfig.Overhead wanted =
                requireNonNullElse(spec.filesystemOverhead(), new CdiConfig.Overhead(null, Map.of()));
        String global = fraction("global", wanted.global(), CdiConfig.STANDARD_OVERHEAD);
        Map<String, String> byClass = new TreeMap<>();
        classes.forEach(name -> byClass.put(
                name, fraction("storageClass." + name, wanted.storageClass().get(name), global)));
        return new CdiConfig.Overhead(global, byClass);
    }

    private String fraction(String field, @Nullable String given, String fallback) {
        if (given == null || given.isEmpty()) {
            return fallback;
        }
        if (Overhead.isValid(given)) {
            return given;
        }
        mistakes.add("spec.filesystemOverhead." + field + " must be from 0 to 1 with at most three decimals, not \""
                + given + "\"");
        return fallback;
    }

    private CdiConfig.ImportProxy importProxy() {
        if (spec.importProxy() != null) {
            return spec.importProxy();
        }
        JsonObject cluster =
                caches.get(CLUSTER_PROXY, ObjectKey.named("cluster")).orElse(JsonObject.EMPTY);
        JsonObject status = cluster.object("status");
        return new CdiConfig.ImportProxy(
                status.string("httpProxy"),
                status.string("httpsProxy"),
                status.string("noProxy"),
                cluster.object("spec", "trustedCA").string("name"));
    }
}
