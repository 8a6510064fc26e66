package io.windlass.sandbox.chaos;

import com.google.common.base.Throwables;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.util.concurrent.Uninterruptibles;
import io.windlass.time.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What a run's threads share: its clock, its counts and its violations. The first violation ends every wait. */
final class Run {
    private static final Duration POLL = Duration.ofMillis(200);

    private final long start = System.nanoTime();
    private final Consumer<String> out;
    private final Duration patience;
    private final Multiset<String> counts = ConcurrentHashMultiset.create();
    private final List<String> violations = new CopyOnWriteArrayList<>();
    private final AtomicInteger restarts = new AtomicInteger();
    private final CountDownLatch failed = new CountDownLatch(1);

    Run(Consumer<String> out, Duration patience) {
        this.out = out;
        this.patience = patience;
    }

    /** Returns how long anything may take before it counts as stuck. */
    Duration patience() {
        return patience;
    }

    Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - start);
    }

    void say(String line) {
        Duration now = elapsed();
        out.accept(String.format(Locale.ROOT, "%2d:%02d  %s", now.toMinutes(), now.toSecondsPart(), line));
    }

    void count(String what, int more) {
        counts.add(what, more);
    }

    /** Returns each count as "12 things". */
    List<String> counts() {
        return counts.elementSet().stream()
                .sorted()
                .map(what -> counts.count(what) + " " + what)
                .toList();
    }

    void violated(String what) {
        violations.add(what);
        failed.countDown();
    }

    List<String> violations() {
        return List.copyOf(violations);
    }

    /** Runs the work, and takes whatever it throws for a violation: a part that died has checked nothing. */
    void guard(Runnable work) {
        try {
            work.run();
        } catch (CancellationException afterAnotherViolation) {
            // That one is the news.
        } catch (Violation e) {
            violated(String.valueOf(e.getMessage()));
        } catch (RuntimeException e) {
            violated("the run itself has failed: " + Throwables.getStackTraceAsString(e));
        }
    }

    void pause(Duration length) {
        if (Uninterruptibles.awaitUninterruptibly(failed, length)) {
            throw new CancellationException();
        }
    }

    /**
     * Starts every wait's patience again. Kubernetes' own PV binder and scheduler take up to a minute and a half to
     * watch again, so work that needs them several times can outlast a few restarts without being stuck.
     */
    void apiServerRestarted() {
        restarts.incrementAndGet();
    }

    void await(Supplier<String> what, BooleanSupplier condition) {
        for (int before = restarts.get(); !within(patience, POLL, condition); before = restarts.get()) {
            if (restarts.get() == before) {
                throw new Violation("stuck for " + Durations.format(patience) + ", waiting for " + what.get());
            }
        }
    }

    boolean within(Duration limit, Duration poll, BooleanSupplier condition) {
        Duration deadline = elapsed().plus(limit);
        while (!condition.getAsBoolean()) {
            if (elapsed().compareTo(deadline) > 0) {
                return false;
            }
            pause(poll);
        }
        return true;
    }
}
