package io.windlass.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kubernetes.client.extended.workqueue.DefaultWorkQueue;
import io.windlass.time.Backoff;
import io.windlass.time.ManualScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorkQueueTest {
    private final ManualScheduler clock = new ManualScheduler();
    private final WorkQueue<String> queue =
            new WorkQueue<>(clock, key -> key.split("/")[0], Backoff.RECONCILE, () -> {});

    private List<String> drain() {
        List<String> keys = new ArrayList<>();
        for (String key = queue.poll(); key != null; key = queue.poll()) {
            keys.add(key);
            queue.done(key);
        }
        return keys;
    }

    @Test
    void withOneGroupAndPriorityItBehavesAsClientJavasQueue() throws InterruptedException {
        DefaultWorkQueue<String> reference = new DefaultWorkQueue<>();
        Random random = new Random(1);
        List<String> held = new ArrayList<>();
        for (int i = 0; i < 20_000; i++) {
            int choice = random.nextInt(3);
            if (choice == 0) {
                String key = "ns/" + random.nextInt(8);
                queue.add(key);
                reference.add(key);
            } else if (choice == 1 && reference.length() > 0) {
                held.add(reference.get());
                assertThat(queue.poll()).isEqualTo(held.get(held.size() - 1));
            } else if (!held.isEmpty()) {
                String key = held.remove(random.nextInt(held.size()));
                queue.done(key);
                reference.done(key);
            }
            assertThat(queue.size()).isEqualTo(reference.length());
        }
    }

    @Test
    void freshKeysGoFirstAndAWaitingKeyCanBePromoted() {
        List.of("n/a", "n/b", "n/c").forEach(key -> queue.add(key, Priority.BACKGROUND));
        queue.add("n/d");
        queue.add("n/c");
        queue.add("n/d", Priority.BACKGROUND);

        assertThat(drain()).containsExactly("n/d", "n/c", "n/a", "n/b");
        assertThat(queue.keys()).isEmpty();
    }

    @Test
    void namespacesTakeTurns() {
        List.of("big/1", "big/2", "big/3", "small/1").forEach(queue::add);

        assertThat(drain()).containsExactly("big/1", "small/1", "big/2", "big/3");
    }

    @Test
    void keysThatRequeueWithoutPauseDoNotStarveTheFirstList() {
        Set<String> waiting = new HashSet<>();
        IntStream.range(0, 10_000).forEach(i -> waiting.add("n/" + i));
        waiting.forEach(key -> queue.add(key, Priority.BACKGROUND));
        List.of("n/hot1", "n/hot2").forEach(queue::add);

        for (int turn = 0; turn < 80_000; turn++) {
            String key = queue.poll();
            if (!waiting.remove(key)) {
                queue.add(key);
            }
            queue.done(key);
        }

        assertThat(waiting).isEmpty();
    }

    @Test
    void twentyThousandKeysThatFailAtOnceAreAllRetried() {
        IntStream.range(0, 20_000).forEach(i -> queue.retry("n/" + i));
        assertThat(queue.size()).isZero();

        clock.advance(Duration.ofMillis(7));

        assertThat(new HashSet<>(drain())).hasSize(20_000);
    }

    @Test
    void backoffGrowsForOneKeyAndResets() {
        for (int failure = 0; failure < 4; failure++) {
            queue.retry("n/a");
            assertThat(queue.placeOf("n/a").dueIn().orElseThrow())
                    .isBetween(Duration.ofMillis(5L << failure), Duration.ofMillis(7L << failure));
            clock.advance(Duration.ofSeconds(1));
            assertThat(drain()).containsExactly("n/a");
        }
        queue.resetBackoff("n/a");

        assertThat(queue.keys()).isEmpty();
    }

    @Test
    void theEarliestDelayCountsAndACancelledOneDoesNot() {
        queue.addAfter("n/a", Duration.ofSeconds(9));
        queue.addAfter("n/a", Duration.ofSeconds(1));
        queue.addAfter("n/a", Duration.ofDays(1_000_000));
        queue.addAfter("n/b", Duration.ofSeconds(1));
        queue.cancelDelay("n/b");

        clock.advance(Duration.ofSeconds(1));
        assertThat(drain()).containsExactly("n/a");
        clock.advance(Duration.ofSeconds(60));
        assertThat(drain()).isEmpty();
    }

    @Test
    void realThreadsNeverShareAKeyOrMissItsLastChange() throws Exception {
        Map<String, AtomicInteger> wanted = new ConcurrentHashMap<>();
        Map<String, Integer> seen = new ConcurrentHashMap<>();
        Set<String> inHand = ConcurrentHashMap.newKeySet();
        ExecutorService pool = Executors.newCachedThreadPool();
        List<Future<Boolean>> workers = IntStream.range(0, 4)
                .mapToObj(i -> pool.submit(() -> {
                    boolean alone = true;
                    for (String key = queue.take(); key != null; key = queue.take()) {
                        alone &= inHand.add(key);
                        seen.put(key, wanted.get(key).get());
                        inHand.remove(key);
                        queue.done(key);
                    }
                    return alone;
                }))
                .toList();

        for (int i = 0; i < 50_000; i++) {
            String key = i % 3 + "/" + i % 10;
            wanted.computeIfAbsent(key, unused -> new AtomicInteger()).incrementAndGet();
            queue.add(key, i % 7 == 0 ? Priority.BACKGROUND : Priority.FRESH);
        }
        await().atMost(Duration.ofSeconds(60)).until(() -> queue.keys().isEmpty());
        queue.close();

        for (Future<Boolean> worker : workers) {
            assertThat(worker.get()).isTrue();
        }
        pool.shutdown();
        wanted.forEach((key, count) -> assertThat(seen).containsEntry(key, count.get()));
    }
}
