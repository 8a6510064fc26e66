package io.windlass.adapters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kubernetes.client.extended.controller.DefaultController;
import io.kubernetes.client.extended.controller.reconciler.Request;
import io.kubernetes.client.extended.controller.reconciler.Result;
import io.kubernetes.client.extended.workqueue.DefaultWorkQueue;
import io.kubernetes.client.extended.workqueue.RateLimitingQueue;
import io.windlass.queue.WorkQueue;
import io.windlass.time.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class QueueViewTest {
    private final Scheduler scheduler = Scheduler.system();

    @AfterEach
    void closeScheduler() {
        scheduler.close();
    }

    @Test
    void itHandsOutKeysInTheOrderOfClientJavasQueue() throws InterruptedException {
        for (int seed = 0; seed < 50; seed++) {
            Random random = new Random(seed);
            DefaultWorkQueue<Integer> theirs = new DefaultWorkQueue<>();
            RateLimitingQueue<Integer> ours = ClientJava.queue(new WorkQueue<Integer>(scheduler));
            List<Integer> held = new ArrayList<>();
            for (int step = 0; step < 200; step++) {
                int move = random.nextInt(3);
                if (move == 0 && theirs.length() > 0) {
                    held.add(theirs.get());
                    assertThat(ours.get()).as("seed %s", seed).isEqualTo(held.get(held.size() - 1));
                } else if (move == 1 && !held.isEmpty()) {
                    Integer key = held.remove(random.nextInt(held.size()));
                    theirs.done(key);
                    ours.done(key);
                } else {
                    int key = random.nextInt(8);
                    theirs.add(key);
                    ours.add(key);
                }
                assertThat(ours.length()).as("seed %s", seed).isEqualTo(theirs.length());
            }
        }
    }

    @Test
    void clientJavasControllerLosesNoneOfManyRetries() throws InterruptedException {
        int keys = 5_000;
        RateLimitingQueue<Request> queue = ClientJava.queue(scheduler);
        Map<Request, Integer> attempts = new ConcurrentHashMap<>();
        DefaultController controller = new DefaultController(
                "retrying",
                request -> switch (attempts.merge(request, 1, Integer::sum)) {
                    case 1 -> new Result(true);
                    case 2 -> new Result(true, Duration.ofMillis(20));
                    default -> new Result(false);
                },
                queue,
                new io.prometheus.client.CollectorRegistry(),
                noConditions());
        controller.setWorkerCount(2);
        controller.setWorkerThreadPool(Executors.newScheduledThreadPool(2));
        IntStream.range(0, keys).forEach(i -> queue.add(new Request("ns" + i % 3, "key" + i)));
        Thread running = new Thread(controller);
        running.start();
        try {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> attempts.values().stream().filter(n -> n == 3).count() == keys);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> attempts.keySet().stream().allMatch(key -> queue.numRequeues(key) == 0));
        } finally {
            controller.shutdown();
            running.interrupt();
            running.join();
        }

        assertThat(queue.isShuttingDown()).isTrue();
        assertThat(queue.get()).isNull();
    }

    @SafeVarargs
    private static Supplier<Boolean>[] noConditions(Supplier<Boolean>... none) {
        return none;
    }
}
