package io.windlass.benchmarks.harness;

import io.windlass.cache.CacheOptions;
import io.windlass.cache.Informer;
import io.windlass.client.ApiException;
import io.windlass.client.Client;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.controlplane.ControlPlane;
import io.windlass.time.Scheduler;
import java.time.Duration;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Fills a cluster, and notes by its own watch when objects reach a state. */
public final class Observer implements AutoCloseable {
    private final Scheduler scheduler = Scheduler.system();
    private final Client client;

    /** Opens a connection without a request limit that matters. */
    public Observer(ControlPlane plane) {
        this.client = plane.admin()
                .connection()
                .withRate(10_000, 10_000)
                .withTimeout(Duration.ofMinutes(2))
                .client();
    }

    /** Returns its client. */
    public Client client() {
        return client;
    }

    /** Creates this many objects, several at a time. */
    public void create(Kind<?> kind, int count, IntFunction<JsonObject> object) {
        forEach(count, i -> client.create(kind.raw(), object.apply(i)));
    }

    /** Makes the requests for each number below {@code count}, several at a time. */
    public void forEach(int count, IntConsumer requests) {
        Queue<ApiException> failures = new ConcurrentLinkedQueue<>();
        scheduler.runAll(IntStream.range(0, count)
                .<Runnable>mapToObj(i -> () -> {
                    try {
                        requests.accept(i);
                    } catch (ApiException e) {
                        failures.add(e);
                    }
                })
                .toList());
        if (!failures.isEmpty()) {
            throw failures.element();
        }
    }

    /** Returns the {@code nanoTime} at which this many objects will have passed the test. It is watching on return. */
    public CompletableFuture<Long> when(Kind<?> kind, CacheOptions options, int count, Predicate<JsonObject> test) {
        CompletableFuture<Long> reached = new CompletableFuture<>();
        CompletableFuture<Void> watching = new CompletableFuture<>();
        Set<ObjectKey> passed = new HashSet<>();
        Informer informer = new Informer(client, kind, options, scheduler);
        informer.onChange(change -> {
            if (test.test(change.latest()) && passed.add(ObjectKey.of(change.latest())) && passed.size() == count) {
                reached.complete(System.nanoTime());
                scheduler.execute(informer::close);
            }
        });
        informer.onStateChange(() -> watching.complete(null));
        informer.start();
        watching.join();
        return reached;
    }

    /** Returns the first object of this kind, once there is one. It is watching on return. */
    public CompletableFuture<JsonObject> first(Kind<?> kind) {
        CompletableFuture<JsonObject> first = new CompletableFuture<>();
        CompletableFuture<Long> unused = when(kind, CacheOptions.STANDARD, 1, first::complete);
        return first;
    }

    /** Returns the seconds between two readings of {@code nanoTime}. */
    public static double seconds(long from, long to) {
        return (to - from) / 1e9;
    }

    @Override
    public void close() {
        client.close();
        scheduler.close();
    }
}
