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
import io.windlass.time.Scheduler;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntSupplier;

/** Windlass. */
final class WindlassLibrary implements Library {
    static final Kind<Parent> PARENTS = Kind.of("bench.example.com/v1", "Parent", "parents", Parent.class);

    private final Trim trim;

    record Parent(Metadata metadata, Spec spec) {}

    record Spec(String value) {}

    record Status(boolean ready) {}

    WindlassLibrary(Trim trim) {
        this.trim = trim;
    }

    private static Connection connection() {
        return Connection.find().withRate(10_000, 10_000);
    }

    @Override
    public void reconcileParents(String namespace) {
        Manager manager = Manager.builder(connection())
                .workers(WORKERS)
                .caches(options -> options.inNamespace(namespace))
                .build();
        manager.controller(PARENTS).owns(Kinds.CONFIG_MAP).reconcile((parent, context) -> {
            context.apply(
                    Kinds.CONFIG_MAP,
                    new V1ConfigMap()
                            .metadata(new V1ObjectMeta().name(parent.metadata().name()))
                            .putDataItem("value", parent.spec().value()));
            context.setStatus(new Status(true));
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
