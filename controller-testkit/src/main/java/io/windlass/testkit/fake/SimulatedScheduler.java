package io.windlass.testkit.fake;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.time.Cancellable;
import io.windlass.time.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * A scheduler whose clock moves, and whose tasks run, only when the test says so. Tasks run on the calling thread, by
 * due time and then in the order of their scheduling. What a task throws reaches the caller. Not thread-safe.
 *
 * <p>A task may itself call {@link #advance}, which stands for blocking while everything else goes on.
 */
public final class SimulatedScheduler implements Scheduler {
    /** The time of day at which the clock starts. */
    public static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    private static final int MOST_TASKS_IN_AN_INSTANT = 500_000;
    private static final long LONGEST_DELAY = Long.MAX_VALUE / 4;

    private final TreeSet<Task> tasks = new TreeSet<>();
    private final SplittableRandom random;
    private long nanos;
    private long scheduled;
    private int tasksInThisInstant;
    private boolean closed;

    private record Task(long due, long order, Runnable action) implements Comparable<Task> {
        @Override
        public int compareTo(Task other) {
            return due != other.due ? Long.compare(due, other.due) : Long.compare(order, other.order);
        }
    }

    /** Creates a scheduler with the seed 0. */
    public SimulatedScheduler() {
        this(0);
    }

    /** Creates a scheduler whose random numbers follow from the seed. */
    public SimulatedScheduler(long seed) {
        this.random = new SplittableRandom(seed);
    }

    @Override
    public Instant now() {
        return START.plusNanos(nanos);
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
    public Cancellable schedule(Duration delay, Runnable task) {
        if (closed) {
            return Cancellable.NONE;
        }
        Task entry = new Task(after(delay), scheduled++, task);
        tasks.add(entry);
        return () -> tasks.remove(entry);
    }

    /** Runs every task that is due, and those that they make due, without moving the clock. */
    public void runDue() {
        advance(Duration.ZERO);
    }

    /** Moves the clock on, running each task at its time. */
    public void advance(Duration length) {
        advanceUntil(length, () -> false);
    }

    /**
     * Does what {@link #advance} does, but stops as soon as the condition holds, and returns whether it does.
     *
     * @throws AssertionError if tasks keep scheduling each other without delay
     */
    @CanIgnoreReturnValue
    public boolean advanceUntil(Duration limit, BooleanSupplier condition) {
        checkArgument(!limit.isNegative(), "the clock cannot go back by %s", limit.negated());
        long end = after(limit);
        tasksInThisInstant = 0;
        while (!condition.getAsBoolean()) {
            if (tasks.isEmpty() || tasks.first().due() > end) {
                moveTo(end);
                return condition.getAsBoolean();
            }
            Task next = requireNonNull(tasks.pollFirst());
            moveTo(next.due());
            if (++tasksInThisInstant > MOST_TASKS_IN_AN_INSTANT) {
                throw new AssertionError(MOST_TASKS_IN_AN_INSTANT + " tasks ran at " + now()
                        + " and time cannot pass: something schedules itself again without delay");
            }
            next.action().run();
        }
        return true;
    }

    /** Moves the clock on and runs nothing, as when a process is frozen. The tasks that were passed run late. */
    public void skip(Duration length) {
        moveTo(after(length));
    }

    /**
     * Runs tasks until the future is done.
     *
     * @throws AssertionError if it is not done within a simulated hour
     */
    @Override
    public void await(CompletableFuture<?> future) {
        if (!advanceUntil(Duration.ofHours(1), future::isDone)) {
            throw new AssertionError("waited a simulated hour for something that did not happen");
        }
    }

    @Override
    public void close() {
        closed = true;
        tasks.clear();
    }

    private long after(Duration delay) {
        return nanos + Math.max(0, Math.min(LONGEST_DELAY, TimeUnit.NANOSECONDS.convert(delay)));
    }

    private void moveTo(long time) {
        if (time > nanos) {
            nanos = time;
            tasksInThisInstant = 0;
        }
    }
}
