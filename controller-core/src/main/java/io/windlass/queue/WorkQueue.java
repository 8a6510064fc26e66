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
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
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

    // A ReentrantLock, because a monitor that has been contended stays inflated and is several times slower.
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition readyOrClosed = lock.newCondition();
    // Holds a key exactly while it is wanted, held, delayed or has failures.
    private final Map<K, Entry<K>> entries = new HashMap<>();
    // A key whose priority was raised is still in the background lane too. That copy is skipped.
    private final Lane<Entry<K>> fresh = new Lane<>();
    private final Lane<Entry<K>> background = new Lane<>();
    private int ready;
    private int freshTurns;
    private int waitingWorkers;
    private volatile boolean closed;
    /** How many keys have failures. Usually none has, and then a success needs no lock to clear them. */
    private final AtomicInteger failing = new AtomicInteger();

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

        boolean isIdle() {
            return wanted == null && !held && timer == null && failures == 0;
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
        lock.lock();
        try {
            becameReady = !closed && want(entry(key), priority);
        } finally {
            lock.unlock();
        }
        if (becameReady) {
            onReady.run();
        }
    }

    /** Adds the key after a delay. Of several delays, the one that ends first counts. */
    public void addAfter(K key, Duration delay) {
        lock.lock();
        try {
            if (!closed) {
                delay(entry(key), delay);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Does what {@link #addAfter} does, but the key will be fresh, whatever priority it was last taken at. */
    @Internal
    public void addFreshAfter(K key, Duration delay) {
        if (!closed) {
            lock.lock();
            try {
                entry(key).taken = Priority.FRESH;
                addAfter(key, delay);
            } finally {
                lock.unlock();
            }
        }
    }

    /** Counts a failure, and adds the key after its backoff. There is no last attempt. */
    public void retry(K key) {
        lock.lock();
        try {
            if (!closed) {
                Entry<K> entry = entry(key);
                if (entry.failures == 0) {
                    failing.incrementAndGet();
                }
                entry.failures = Math.min(entry.failures, Integer.MAX_VALUE - 1) + 1;
                delay(entry, backoff.delay(entry.failures, scheduler.random()));
            }
        } finally {
            lock.unlock();
        }
    }

    /** Forgets the key's failures, so that its next backoff is the shortest. */
    public void resetBackoff(K key) {
        if (failing.get() > 0) {
            change(key, this::clearFailures);
        }
    }

    /** Calls off the key's delay, if it has one. */
    public void cancelDelay(K key) {
        change(key, WorkQueue::stopTimer);
    }

    /** Hands the next key to the caller, who must call {@link #done}. Returns null if none is ready. */
    public @Nullable K poll() {
        lock.lock();
        try {
            return closed ? null : next();
        } finally {
            lock.unlock();
        }
    }

    /** Does what {@link #poll} does, but waits for a key. Returns null once the queue is closed. */
    public @Nullable K take() throws InterruptedException {
        lock.lock();
        try {
            while (ready == 0 && !closed) {
                waitingWorkers++;
                try {
                    readyOrClosed.await();
                } finally {
                    waitingWorkers--;
                }
            }
            return closed ? null : next();
        } finally {
            lock.unlock();
        }
    }

    /** Hands this key to the caller out of turn, due or not. Returns false if a worker already has it. */
    @Internal
    public boolean hold(K key) {
        lock.lock();
        try {
            Entry<K> entry = entry(key);
            if (entry.held) {
                return false;
            }
            hand(entry);
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** Gives a key back. */
    public void done(K key) {
        lock.lock();
        try {
            // Most keys leave here, so one lookup removes the entry, and the rest are put back.
            Entry<K> entry = entries.remove(key);
            if (entry == null) {
                return;
            }
            Priority again = entry.held ? entry.wanted : null;
            entry.held = false;
            if (!entry.isIdle()) {
                entries.put(key, entry);
            }
            if (again == null) {
                return;
            }
            entry.wanted = null;
            want(entry, again);
        } finally {
            lock.unlock();
        }
        onReady.run();
    }

    /** Returns how many keys are ready for a worker. */
    public int size() {
        lock.lock();
        try {
            return ready;
        } finally {
            lock.unlock();
        }
    }

    /** Returns every key that is queued, held, delayed or has failures. */
    @Internal
    public List<K> keys() {
        lock.lock();
        try {
            return List.copyOf(entries.keySet());
        } finally {
            lock.unlock();
        }
    }

    /** Returns how long ago a key that the caller holds became ready. */
    @Internal
    public Duration waited(K key) {
        lock.lock();
        try {
            Entry<K> entry = entries.get(key);
            return entry == null ? Duration.ZERO : scheduler.since(entry.readySince);
        } finally {
            lock.unlock();
        }
    }

    /** Returns where the key is. */
    @Internal
    public Place placeOf(K key) {
        lock.lock();
        try {
            Entry<K> entry = entries.getOrDefault(key, new Entry<>(key));
            Optional<Duration> dueIn = Optional.ofNullable(entry.timer)
                    .map(timer -> scheduler.since(timer.dueAt).negated());
            return new Place(entry.wanted != null, entry.held, dueIn, entry.failures);
        } finally {
            lock.unlock();
        }
    }

    /** Takes and hands out no more keys, calls off the delays, and wakes the workers that wait. */
    public void close() {
        lock.lock();
        try {
            closed = true;
            entries.values().forEach(WorkQueue::stopTimer);
            readyOrClosed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** Returns whether {@link #close} has been called. */
    public boolean isClosed() {
        return closed;
    }

    private Entry<K> entry(K key) {
        Entry<K> added = new Entry<>(key);
        Entry<K> present = entries.putIfAbsent(key, added);
        return present == null ? added : present;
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
        if (waitingWorkers > 0) {
            readyOrClosed.signal();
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
        lock.lock();
        try {
            if (!timer.equals(entry.timer)) {
                return;
            }
            entry.timer = null;
            want(entry, entry.taken);
        } finally {
            lock.unlock();
        }
        onReady.run();
    }

    private void clearFailures(Entry<K> entry) {
        if (entry.failures > 0) {
            entry.failures = 0;
            failing.decrementAndGet();
        }
    }

    private static void stopTimer(Entry<?> entry) {
        if (entry.timer != null) {
            entry.timer.task.cancel();
            entry.timer = null;
        }
    }

    private void change(K key, Consumer<Entry<K>> change) {
        lock.lock();
        try {
            Entry<K> entry = entries.get(key);
            if (entry != null) {
                change.accept(entry);
                if (entry.isIdle()) {
                    entries.remove(key);
                }
            }
        } finally {
            lock.unlock();
        }
    }
}
