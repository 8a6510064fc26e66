package io.windlass.benchmarks.library;

import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.windlass.cache.CacheOptions;
import io.windlass.cache.Informer;
import io.windlass.connect.Connection;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.json.Trim;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.Selector;
import io.windlass.time.Scheduler;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.IntSupplier;

/** Windlass. */
final class WindlassLibrary implements Library {
    static final Kind<Parent> PARENTS = Kind.of("bench.example.com/v1", "Parent", "parents", Parent.class);

    private final Trim trim;

    record Parent(Metadata metadata, Spec spec) {}

    record Spec(String value) {}

    record Status(String run) {}

    WindlassLibrary(Trim trim) {
        this.trim = trim;
    }

    private static Connection connection() {
        return Connection.find().withRate(10_000, 10_000);
    }

    private static Manager manager(String namespace) {
        return Manager.builder(connection())
                .workers(WORKERS)
                .caches(options -> options.inNamespace(namespace))
                .build();
    }

    @Override
    public void convergeParents(String namespace, String run) {
        Manager manager = manager(namespace);
        manager.configureCache(Kinds.CONFIG_MAP, options -> options.labelled(Selector.of(Map.of(RUN_LABEL, run))));
        manager.controller(PARENTS).owns(Kinds.CONFIG_MAP).reconcile((parent, context) -> {
            V1ObjectMeta metadata = new V1ObjectMeta()
                    .name(parent.metadata().name() + "-" + run)
                    .putLabelsItem(RUN_LABEL, run);
            context.apply(
                    Kinds.CONFIG_MAP,
                    new V1ConfigMap()
                            .metadata(metadata)
                            .putDataItem("value", parent.spec().value()));
            context.setStatus(new Status(run));
            return Result.done();
        });
        manager.start();
    }

    @Override
    public void visitParents(String namespace, Consumer<String> visitor) {
        Manager manager = manager(namespace);
        manager.controller(PARENTS).reconcile((parent, context) -> {
            visitor.accept(parent.metadata().name());
            return Result.done();
        });
        manager.start();
    }

    @Override
    public IntSupplier cachePods(String namespace) throws InterruptedException {
        Informer informer = new Informer(
                connection().client(),
                Kinds.POD,
                CacheOptions.STANDARD.inNamespace(namespace).trimmed(trim),
                Scheduler.system());
        CountDownLatch synced = new CountDownLatch(1);
        informer.onStateChange(synced::countDown);
        informer.start();
        synced.await();
        return informer.store()::size;
    }
}
