package io.windlass.cdi.config;

import static io.windlass.kubevirt.cdi.CdiAnnotations.CONFIG_AUTHORITY;
import static java.util.Objects.requireNonNullElse;

import io.windlass.cdi.cluster.Installation;
import io.windlass.cdi.cluster.Settings;
import io.windlass.cdi.cluster.StorageClass;
import io.windlass.controller.Caches;
import io.windlass.controller.Context;
import io.windlass.controller.ControllerBuilder;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.json.Codec;
import io.windlass.json.JsonObject;
import io.windlass.json.Trim;
import io.windlass.kubevirt.cdi.Cdi;
import io.windlass.kubevirt.cdi.CdiConfig;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import java.util.List;

/** Makes the CDIConfig, copies its spec from the CDI object where that has the say, and publishes its status. */
public final class ConfigController {
    private final Settings settings;

    private ConfigController(Settings settings) {
        this.settings = settings;
    }

    /** Narrows the caches that only this controller fills. Of a Secret it keeps no key. */
    public static void shapeCaches(Manager manager, Settings settings) {
        for (Kind<?> kind : List.of(Kinds.SECRET, Kinds.INGRESS, UploadProxy.ROUTE)) {
            manager.configureCache(kind, cache -> cache.inNamespace(settings.namespace()));
        }
        Trim certificates = Trim.keeping()
                .andDropping("metadata.annotations", "metadata.managedFields")
                .andKeepingOnly("data", "tls.crt");
        manager.configureCache(Kinds.SECRET, cache -> cache.trimmed(certificates));
    }

    public static void register(Manager manager, Settings settings) {
        ConfigController controller = new ConfigController(settings);
        ControllerBuilder<JsonObject> builder = manager.controller(CdiConfig.KIND.raw())
                .named("config-controller")
                .workers(1)
                .optional(UploadProxy.ROUTE)
                .optional(ConfigStatus.CLUSTER_PROXY);
        for (Kind<?> kind : List.of(
                Cdi.KIND,
                StorageClass.KIND,
                Kinds.CONFIG_MAP,
                Kinds.SECRET,
                Kinds.INGRESS,
                UploadProxy.ROUTE,
                ConfigStatus.CLUSTER_PROXY)) {
            builder.watches(kind.raw(), (changed, caches) -> List.of(CdiConfig.KEY));
        }
        builder.whenGone(controller::create).reconcile(controller::reconcile).wake(CdiConfig.KEY);
    }

    private Result create(ObjectKey key, Context<ObjectKey> context) {
        if (key.equals(CdiConfig.KEY)) {
            JsonObject empty = JsonObject.EMPTY
                    .with("metadata", settings.installed(key.name(), context).json())
                    .with("spec", JsonObject.EMPTY);
            context.create(CdiConfig.KIND.raw(), completed(empty, context).config());
        }
        return Result.done();
    }

    private Result reconcile(JsonObject config, Context<JsonObject> context) {
        if (context.key().equals(CdiConfig.KEY)) {
            Completed next = completed(config, context);
            context.update(stored -> next.config());
            next.mistakes().forEach(mistake -> context.record(Event.warning(CdiReasons.INVALID_REQUEST, mistake)));
        }
        return Result.done();
    }

    private record Completed(JsonObject config, List<String> mistakes) {}

    private Completed completed(JsonObject config, Caches caches) {
        List<Cdi> active = Installation.active(caches);
        JsonObject spec = active.size() == 1
                        && active.get(0).metadata().annotation(CONFIG_AUTHORITY).isPresent()
                ? requireNonNullElse(active.get(0).spec().config(), JsonObject.EMPTY)
                : config.object("spec");
        ConfigStatus.Outcome outcome = ConfigStatus.of(Codec.decode(spec, CdiConfig.Spec.class), settings, caches);
        return new Completed(
                config.with("spec", spec).with("status", Codec.encode(outcome.status())), outcome.mistakes());
    }
}
