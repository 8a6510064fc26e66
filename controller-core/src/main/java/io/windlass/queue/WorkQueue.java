package io.windlass.queue;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.stability.Internal;
import io.windlass.time.Backoff;
import io.windlass.time.Cancellable;
import io.windlass.time.Scheduler;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keys that wait to be worked on.
 *
 * <ul>
 *   <li>A key waits once, however often it is added, and one worker has it at a time. If it is added while a worker
 *       has it, it waits again after {@link #done}.
 *   <li>Fresh keys go first, but every eighth turn is a background key's, so no key waits without bound.
 *   <li>Within a priority, groups such as namespaces take turns.
 *   <li>Nothing is ever dropped for want of room.
 * </ul>
 *
 * <p>Safe for any thread.
 *
 * @param <K> an immutable key with {@code equals} and {@code hashCode}
 */
public final class WorkQueue<K> {
    private static final int FRESH_TURNS_IN_A_ROW = 7;

    private final Scheduler scheduler;
    private final Function<? super K, String> groupOf;
    private final Backoff backoff;
    private final Runnable onReady;

    private final Object lock = new Object();
    // Holds a key exactly while it is wanted, held, delayed or has failures.
    private final Map<K, Entry<K>> entries = new HashMap<>();
    // A promoted entry leaves a stale slot in the background lane, which is passed over.
    private final Lane<Entry<K>> fresh = new Lane<>();
    private final Lane<Entry<K>> background = new Lane<>();
    private int ready;
    private int freshTurns;
    private int sleepers;
    private boolean closed;

    private static final class Entry<K> {
        final K key;
        /** Set while the key is due. Unless a worker holds it too, it is in that priority's lane. */
        @Nullable
        Priority wanted;
        /** Delays and retries keep the priority at which the key was last taken. */
        Priority taken = Priority.FRESH;

        boolean held;
        int failures;
        long readySince;

        @Nullable
        Timer timer;

        Entry(K key) {
            this.key = key;
        }
    }

    private static final class Timer {
        final long dueAt;
        Cancellable task = Cancellable.NONE;

        Timer(long dueAt) {
            this.dueAt = dueAt;
        }
    }

    /**
     * Where one key is.
     *
     * @param dueIn when its timer adds it, if it has one
     */
    @Internal
    public record Place(boolean queued, boolean held, Optional<Duration> dueIn, int failures) {}

    /** Creates a queue with one group and the usual backoff, for workers that block in {@link #take}. */
    public WorkQueue(Scheduler scheduler) {
        this(scheduler, key -> "", Backoff.RECONCILE, () -> {});
    }

    /**
     * Creates a queue.
     *
     * @param groupOf names the group that a key takes turns in
     * @param onReady called, with no lock held, whenever a key becomes ready for a worker
     */
    public WorkQueue(Scheduler scheduler, Function<? super K, String> groupOf, Backoff backoff, Runnable onReady) {
        this.scheduler = scheduler;
        this.groupOf = groupOf;
        this.backoff = backoff;
        this.onReady = onReady;
    }

    /** Adds a fresh key. */
    public void add(K key) {
        add(key, Priority.FRESH);
    }

    /** Adds a key, or raises the priority at which it already waits. */
    public void add(K key, Priority priority) {
        boolean becameReady;
        synchronized (lock) {
            becameReady = !closed && want(entry(key), priority);
        }
        if (becameReady) {
            onReady.run();
        }
    }

    /** Adds the key after a delay. Of several delays, the one that ends first counts. */
    public void addAfter(K key, Duration delay) {
        synchronized (lock) {
            if (!closed) {
                delay(entry(key), delay);
            }
        }
    }

    /** Counts a failure, and adds the key after its backoff. There is no last attempt. */
    public void retry(K key) {
        synchronized (lock) {
            if (!closed) {
                Entry<K> entry = entry(key);
                entry.failures = Math.min(entry.failures, Integer.MAX_VALUE - 1) + 1;
                delay(entry, backoff.delay(entry.failures, scheduler.random()));
            }
        }
    }

    /** Forgets the key's failures, so that its next backoff is the shortest. */
    public void resetBackoff(K key) {
        change(key, entry -> entry.failures = 0);
    }

    /** Calls off the key's delay, if it has one. */
    public void cancelDelay(K key) {
        change(key, WorkQueue::stopTimer);
    }

    /** Hands the next key to the caller, who must call {@link #done}. Returns null if none is ready. */
    public @Nullable K poll() {
        synchronized (lock) {
            return closed ? null : next();
        }
    }

    /** Does what {@link #poll} does, but waits for a key. Returns null once the queue is closed. */
    public @Nullable K take() throws InterruptedException {
        synchronized (lock) {
            while (ready == 0 && !closed) {
                sleepers++;
                try {
                    lock.wait();
                } finally {
                    sleepers--;
                }
            }
            return closed ? null : next();
        }
    }

    /** Hands this key to the caller out of turn, due or not. Returns false if a worker already has it. */
    @Internal
    public boolean hold(K key) {
        synchronized (lock) {
            Entry<K> entry = entry(key);
            if (entry.held) {
                return false;
            }
            hand(entry);
            return true;
        }
    }

    /** Gives a key back. */
    public void done(K key) {
        synchronized (lock) {
            Entry<K> entry = entries.get(key);
            if (entry == null || !entry.held) {
                return;
            }
            entry.held = false;
            Priority again = entry.wanted;
            if (again == null) {
                dropIfIdle(entry);
                return;
            }
            entry.wanted = null;
            want(entry, again);
        }
        onReady.run();
    }

    /** Returns how many keys are ready for a worker. */
    public int size() {
        synchronized (lock) {
            return ready;
        }
    }

    /** Returns every key that is queued, held, delayed or has failures. */
    @Internal
    public List<K> keys() {
        synchronized (lock) {
            return List.copyOf(entries.keySet());
        }
    }

    /** Returns how long ago a key that the caller holds became ready. */
    @Internal
    public Duration waited(K key) {
        synchronized (lock) {
            Entry<K> entry = entries.get(key);
            return entry == null ? Duration.ZERO : scheduler.since(entry.readySince);
        }
    }

    /** Returns where the key is. */
    @Internal
    public Place placeOf(K key) {
        synchronized (lock) {
            Entry<K> entry = entries.getOrDefault(key, new Entry<>(key));
            Optional<Duration> dueIn = Optional.ofNullable(entry.timer)
                    .map(timer -> scheduler.since(timer.dueAt).negated());
            return new Place(entry.wanted != null, entry.held, dueIn, entry.failures);
        }
    }

    /** Takes and hands out no more keys, calls off the delays, and wakes the workers that wait. */
    public void close() {
        synchronized (lock) {
            closed = true;
            entries.values().forEach(WorkQueue::stopTimer);
            lock.notifyAll();
        }
    }

    /** Returns whether {@link #close} has been called. */
    public boolean isClosed() {
        synchronized (lock) {
            return closed;
        }
    }

    private Entry<K> entry(K key) {
        return entries.computeIfAbsent(key, Entry::new);
    }

    @CanIgnoreReturnValue
    private boolean want(Entry<K> entry, Priority priority) {
        Priority before = entry.wanted;
        if (before == priority || before == Priority.FRESH) {
            return false;
        }
        entry.wanted = priority;
        if (entry.held) {
            return false;
        }
        (priority == Priority.FRESH ? fresh : background).add(groupOf.apply(entry.key), entry);
        if (before != null) {
            return false;
        }
        ready++;
        entry.readySince = scheduler.nanoTime();
        if (sleepers > 0) {
            lock.notify();
        }
        return true;
    }

    private @Nullable K next() {
        if (ready == 0) {
            return null;
        }
        Entry<K> entry = freshTurns < FRESH_TURNS_IN_A_ROW ? nextOf(fresh, Priority.FRESH) : null;
        freshTurns = entry == null ? 0 : freshTurns + 1;
        entry = entry != null ? entry : nextOf(background, Priority.BACKGROUND);
        entry = entry != null ? entry : requireNonNull(nextOf(fresh, Priority.FRESH));
        hand(entry);
        return entry.key;
    }

    private @Nullable Entry<K> nextOf(Lane<Entry<K>> lane, Priority priority) {
        Entry<K> entry = lane.poll();
        while (entry != null && (entry.held || entry.wanted != priority)) {
            entry = lane.poll();
        }
        return entry;
    }

    private void hand(Entry<K> entry) {
        if (entry.wanted != null) {
            ready--;
            entry.taken = entry.wanted;
        }
        entry.wanted = null;
        entry.held = true;
    }

    private void delay(Entry<K> entry, Duration delay) {
        // Capped, so that differences of nanoTime cannot overflow.
        long nanos = Math.min(TimeUnit.NANOSECONDS.convert(delay), Long.MAX_VALUE / 4);
        Timer timer = new Timer(scheduler.nanoTime() + Math.max(0, nanos));
        if (entry.timer == null || timer.dueAt - entry.timer.dueAt < 0) {
            stopTimer(entry);
            entry.timer = timer;
            timer.task = scheduler.schedule(Duration.ofNanos(Math.max(0, nanos)), () -> fire(entry, timer));
        }
    }

    private void fire(Entry<K> entry, Timer timer) {
        synchronized (lock) {
            if (!timer.equals(entry.timer)) {
                return;
            }
            entry.timer = null;
            want(entry, entry.taken);
        }
        onReady.run();
    }

    private static void stopTimer(Entry<?> entry) {
        if (entry.timer != null) {
            entry.timer.task.cancel();
            entry.timer = null;
        }
    }

    private void change(K key, Consumer<Entry<K>> change) {
        synchronized (lock) {
            Entry<K> entry = entries.get(key);
            if (entry != null) {
                change.accept(entry);
                dropIfIdle(entry);
            }
        }
    }

    private void dropIfIdle(Entry<K> entry) {
        if (entry.wanted == null && !entry.held && entry.timer == null && entry.failures == 0) {
            entries.remove(entry.key);
        }
    }
}
