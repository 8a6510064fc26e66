package io.windlass.time;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One thread keeps the timers, and hands each task to a pool that grows on demand. */
final class SystemScheduler implements Scheduler {
    private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);
    private static final int MAX_SIDE_BY_SIDE = 16;

    private final Threads threads = new Threads("windlass");
    private final ScheduledThreadPoolExecutor timers = new ScheduledThreadPoolExecutor(1, threads);
    private final ExecutorService pool = Executors.newCachedThreadPool(threads);
    /** Set on a thread of the pool while it runs a task. It holds at most one. */
    @SuppressWarnings("ThreadLocalUsage") // A static one would hand one scheduler's task to another's thread.
    private final ThreadLocal<@Nullable Queue<Runnable>> successor = new ThreadLocal<>();

    SystemScheduler() {
        timers.setRemoveOnCancelPolicy(true);
    }

    @Override
    public Instant now() {
        return Instant.now();
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public double random() {
        return ThreadLocalRandom.current().nextDouble();
    }

    @Override
    public Cancellable schedule(Duration delay, Runnable task) {
        try {
            ScheduledFuture<?> timer =
                    timers.schedule(() -> execute(task), TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS);
            return () -> timer.cancel(false);
        } catch (RejectedExecutionException closed) {
            return Cancellable.NONE;
        }
    }

    @Override
    public void execute(Runnable task) {
        try {
            pool.execute(() -> runWithSuccessors(task));
        } catch (RejectedExecutionException closed) {
            LOG.trace("Dropped a task after close");
        }
    }

    @Override
    public void continueWith(Runnable task) {
        Queue<Runnable> next = successor.get();
        if (next != null && next.isEmpty()) {
            next.add(task);
        } else {
            execute(task);
        }
    }

    private void runWithSuccessors(Runnable first) {
        Queue<Runnable> next = new ArrayDeque<>(1);
        successor.set(next);
        try {
            Runnable task = first;
            while (task != null) {
                runLogged(task);
                // As the pool does between tasks: clear what the last one left, and only then look for a close.
                Thread.interrupted();
                task = pool.isShutdown() ? null : next.poll();
            }
        } finally {
            successor.remove();
            // Left over only if an Error is ending this thread, or after a close.
            next.forEach(this::execute);
        }
    }

    private static void runLogged(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException e) {
            LOG.error("A background task failed", e);
        }
    }

    @Override
    public void runAll(List<Runnable> tasks) {
        Queue<Runnable> waiting = new ConcurrentLinkedQueue<>(tasks);
        CountDownLatch unfinished = new CountDownLatch(tasks.size());
        Runnable drain = () -> {
            for (Runnable task = waiting.poll(); task != null; task = waiting.poll()) {
                try {
                    task.run();
                } finally {
                    unfinished.countDown();
                }
            }
        };
        for (int i = 1; i < Math.min(tasks.size(), MAX_SIDE_BY_SIDE); i++) {
            execute(drain);
        }
        // The caller takes its share, so the tasks end even if the pool has been closed.
        drain.run();
        Uninterruptibles.awaitUninterruptibly(unfinished);
    }

    @Override
    public void close() {
        timers.shutdownNow();
        pool.shutdownNow();
        threads.joinAll();
    }
}
