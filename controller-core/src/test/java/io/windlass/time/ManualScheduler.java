package io.windlass.time;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Random;
import java.util.TreeSet;

/** Runs tasks on the test's thread, when the test moves the clock. */
public final class ManualScheduler implements Scheduler {
    private record Task(long dueAt, long order, Runnable action) {}

    private final TreeSet<Task> tasks =
            new TreeSet<>(Comparator.comparingLong(Task::dueAt).thenComparingLong(Task::order));
    private final Random random = new Random(1);
    private long nanos;
    private long order;

    public void advance(Duration length) {
        long end = nanos + length.toNanos();
        while (!tasks.isEmpty() && tasks.first().dueAt() <= end) {
            Task task = tasks.pollFirst();
            nanos = task.dueAt();
            task.action().run();
        }
        nanos = end;
    }

    @Override
    public Instant now() {
        return Instant.parse("2026-01-01T00:00:00Z").plusNanos(nanos);
    }

    @Override
    public long nanoTime() {
        return nanos;
    }

    @Override
    public double random() {
        return random.nextDouble();
    }

    @Override
    public Cancellable schedule(Duration delay, Runnable action) {
        Task task = new Task(nanos + delay.toNanos(), order++, action);
        tasks.add(task);
        return () -> tasks.remove(task);
    }

    @Override
    public void close() {
        tasks.clear();
    }
}
