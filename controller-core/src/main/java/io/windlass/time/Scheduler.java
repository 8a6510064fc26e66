package io.windlass.time;

import io.windlass.stability.Experimental;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The library's only source of time, randomness and threads. A simulation supplies one that runs every task on a
 * single thread, so library code never waits for another task: it schedules what comes next.
 */
public interface Scheduler extends AutoCloseable {
    /** Returns a scheduler on the system clock. It starts threads as they are needed, and ends them on close. */
    static Scheduler system() {
        return new SystemScheduler();
    }

    /** Returns the time of day, for timestamps. It may jump. */
    Instant now();

    /** Returns a monotonic reading in nanoseconds, for intervals. */
    long nanoTime();

    /** Returns a number from 0 up to, but not including, 1. */
    double random();

    /** Runs the task after the delay, never inside this call. The task may block on the API server. */
    Cancellable schedule(Duration delay, Runnable task);

    /** Runs the task soon, never inside this call. */
    default void execute(Runnable task) {
        schedule(Duration.ZERO, task);
    }

    /**
     * Does what {@link #execute} does, for a caller that is one of the tasks and is about to end. The new task may then
     * wait for the caller's thread, which is cheaper than waking another.
     */
    @Experimental
    default void continueWith(Runnable task) {
        execute(task);
    }

    /** Runs the tasks, side by side if it can, and returns when all have ended. They must not throw. */
    default void runAll(List<Runnable> tasks) {
        tasks.forEach(Runnable::run);
    }

    /** Blocks a caller that is not one of the tasks until the future is done, whatever its outcome. */
    default void await(CompletableFuture<?> future) {
        future.handle((value, failure) -> true).join();
    }

    /** Returns how long ago {@link #nanoTime} gave this reading. */
    default Duration since(long nanoTime) {
        return Duration.ofNanos(nanoTime() - nanoTime);
    }

    /** Drops the tasks that wait, and interrupts those that run. Later tasks are ignored. */
    @Override
    void close();
}
