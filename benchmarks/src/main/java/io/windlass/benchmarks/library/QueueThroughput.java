package io.windlass.benchmarks.library;

import static java.util.Objects.requireNonNull;

import io.kubernetes.client.extended.workqueue.DefaultRateLimitingQueue;
import io.kubernetes.client.extended.workqueue.RateLimitingQueue;
import io.kubernetes.client.extended.workqueue.ratelimiter.ItemExponentialFailureRateLimiter;
import io.windlass.queue.WorkQueue;
import io.windlass.resource.ObjectKey;
import io.windlass.time.Backoff;
import io.windlass.time.Scheduler;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One operation is what a controller does for a key: add it, take one, forget its failures, and give it back. */
@State(Scope.Benchmark)
public class QueueThroughput {
    private static final int NAMESPACES = 10;
    private static final int KEYS = 4096;

    private final Scheduler scheduler = Scheduler.system();
    private final ExecutorService delays = Executors.newSingleThreadExecutor();
    private final WorkQueue<ObjectKey> ours =
            new WorkQueue<>(scheduler, ObjectKey::namespace, Backoff.RECONCILE, () -> {});
    private final RateLimitingQueue<ObjectKey> theirs = new DefaultRateLimitingQueue<>(
            delays, new ItemExponentialFailureRateLimiter<>(Duration.ofMillis(5), Duration.ofSeconds(30)));

    /** Starts both with a backlog, so that no worker ever waits for a key. */
    public QueueThroughput() {
        for (int i = 0; i < KEYS / 4; i++) {
            ours.add(key("backlog", i));
            theirs.add(key("backlog", i));
        }
    }

    /** Each worker adds the key that it took last, which nobody else can hold, so the backlog keeps its length. */
    @State(Scope.Thread)
    public static class Worker {
        ObjectKey last = key(UUID.randomUUID().toString(), 0);
    }

    private static ObjectKey key(String prefix, int number) {
        return ObjectKey.of("namespace-" + number % NAMESPACES, prefix + "-" + number);
    }

    /** Windlass's queue, with priorities and namespaces taking turns. */
    @Benchmark
    public void windlass(Worker worker) throws InterruptedException {
        ours.add(worker.last);
        worker.last = requireNonNull(ours.take());
        ours.resetBackoff(worker.last);
        ours.done(worker.last);
    }

    /** The queue that client-java-extended's controllers use. */
    @Benchmark
    public void clientJava(Worker worker) throws InterruptedException {
        theirs.add(worker.last);
        worker.last = theirs.get();
        theirs.forget(worker.last);
        theirs.done(worker.last);
    }

    /** Ends both queues' threads. */
    @TearDown
    public void close() {
        theirs.shutDown();
        delays.shutdownNow();
        scheduler.close();
    }
}
