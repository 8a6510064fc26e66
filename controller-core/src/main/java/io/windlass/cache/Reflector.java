package io.windlass.cache;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.client.ApiException;
import io.windlass.client.Client;
import io.windlass.client.RefusedException.Reason;
import io.windlass.client.WatchEvent;
import io.windlass.client.WatchListener;
import io.windlass.health.CacheHealth;
import io.windlass.health.CacheHealth.State;
import io.windlass.resource.Metadata;
import io.windlass.time.Backoff;
import io.windlass.time.Cancellable;
import io.windlass.time.Durations;
import io.windlass.time.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Keeps a timeline fed: lists, watches, and recovers from every way in which either can end.
 *
 * <p>One step is under way at a time: a list, a watch, or a pause before one of them. Beginning a step makes the last
 * one's callbacks void. All fields are guarded by the informer's lock, which is never held across a request.
 */
final class Reflector {
    private static final Logger LOG = LoggerFactory.getLogger(Informer.class);
    private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(5));
    private static final Duration WITHOUT_THE_RIGHT = Duration.ofMinutes(5);
    /** A watch that ends sooner than this with nothing said counts as a failure, so that it cannot spin. */
    private static final Duration SHORTEST_HEALTHY_WATCH = Duration.ofSeconds(1);
    /** How long the watch gets to reach a version by itself. A write outside its selector never shows in it. */
    private static final Duration CATCH_UP_PATIENCE = Duration.ofMillis(200);

    private final Informer informer;
    private final Object lock;
    private final Timeline timeline;
    private final Lister lister;
    private final Scheduler scheduler;
    private final List<Waiter> waiters = new ArrayList<>();

    private int step;
    private Cancellable current = Cancellable.NONE;
    private int listsBegun;
    private boolean listing;
    private boolean stopped;
    private boolean hasWatched;
    private int failures;
    private String resumeFrom = "";

    private volatile State state = State.LISTING;
    private volatile boolean connected;
    private volatile long lastHeard;
    private volatile String problem = "";

    /** Waits for the watch to reach a version, or for a list that began after {@code listsBegun}. */
    private record Waiter(long version, int listsBegun, Runnable then) {}

    Reflector(Informer informer, Object lock, Timeline timeline, Lister lister, Scheduler scheduler) {
        this.informer = informer;
        this.lock = lock;
        this.timeline = timeline;
        this.lister = lister;
        this.scheduler = scheduler;
        this.lastHeard = scheduler.nanoTime();
    }

    State state() {
        return state;
    }

    CacheHealth health() {
        return new CacheHealth(
                informer.kind().toString(),
                state,
                informer.store().size(),
                scheduler.since(lastHeard),
                connected,
                problem);
    }

    String resumeFrom() {
        return resumeFrom;
    }

    void start() {
        if (step == 0) {
            listAfter(Duration.ZERO);
        }
    }

    void stop() {
        nextStep();
        stopped = true;
    }

    /** A version of 0 means that none is known. */
    void catchUp(long version, Runnable then) {
        Waiter waiter = new Waiter(version == 0 ? Long.MAX_VALUE : version, listsBegun, then);
        waiters.add(waiter);
        release(0);
        scheduler.schedule(version == 0 ? Duration.ZERO : CATCH_UP_PATIENCE, () -> {
            synchronized (lock) {
                if (waiters.contains(waiter) && !listing) {
                    listAfter(Duration.ZERO);
                }
            }
        });
    }

    private void release(int finishedList) {
        waiters.removeIf(waiter -> {
            boolean done = finishedList > waiter.listsBegun() || timeline.position() >= waiter.version();
            if (done) {
                scheduler.execute(waiter.then());
            }
            return done;
        });
    }

    @CanIgnoreReturnValue
    private int nextStep() {
        current.cancel();
        current = Cancellable.NONE;
        connected = false;
        return ++step;
    }

    private void listAfter(Duration pause) {
        int mine = nextStep();
        if (!stopped) {
            current = scheduler.schedule(pause, () -> list(mine));
        }
    }

    private void list(int mine) {
        boolean verifying;
        synchronized (lock) {
            if (mine != step) {
                return;
            }
            listing = true;
            listsBegun++;
            timeline.beginList();
            verifying = !waiters.isEmpty();
        }
        try {
            Client.Snapshot snapshot = verifying ? lister.changesTo(informer.store()) : lister.everything();
            endList(mine, () -> listed(snapshot));
        } catch (RuntimeException e) {
            endList(mine, () -> listFailed(e));
        } catch (Error e) {
            informer.died(e);
        }
    }

    private void endList(int mine, Runnable outcome) {
        synchronized (lock) {
            listing = false;
            if (mine == step) {
                outcome.run();
            }
        }
    }

    private void listed(Client.Snapshot snapshot) {
        resumeFrom = snapshot.version();
        lastHeard = scheduler.nanoTime();
        timeline.listed(
                snapshot.objects(),
                Versions.parse(resumeFrom),
                state == State.SYNCED ? Change.Cause.NEWS : Change.Cause.FIRST_LIST);
        // An account that may list but not watch stays refused, or its controllers would run on a dead cache.
        if (state != State.REFUSED) {
            enter(State.SYNCED);
        }
        release(listsBegun);
        if (waiters.isEmpty()) {
            watch(nextStep());
        } else {
            listAfter(Duration.ZERO);
        }
    }

    private void listFailed(RuntimeException failure) {
        Duration pause = BACKOFF.delay(++failures, scheduler.random());
        if (failure instanceof ApiException api && api.is(Reason.NOT_FOUND)) {
            doWithout(
                    "The server has no {}; waiting for its CustomResourceDefinition",
                    "the server has no " + informer.kind() + "; install its CustomResourceDefinition");
        } else if (failure instanceof ApiException api
                && api.is(Reason.FORBIDDEN)
                && informer.options().isAbsentIfForbidden()) {
            doWithout(
                    "Doing without {}, which this account may not list",
                    "this account has no right to list " + informer.kind());
            pause = WITHOUT_THE_RIGHT;
        } else {
            report(failure);
        }
        listAfter(waiters.isEmpty() || state != State.ABSENT ? pause : Duration.ZERO);
    }

    private void doWithout(String news, String why) {
        if (state != State.ABSENT) {
            LOG.info(news, informer.kind());
        }
        lastHeard = scheduler.nanoTime();
        problem = why;
        // The state goes first, so that controllers stop before they see everything vanish.
        enter(State.ABSENT);
        timeline.clear();
        release(listsBegun);
    }

    private void report(RuntimeException failure) {
        String message = failure instanceof ApiException api ? api.getMessage() : failure.toString();
        boolean isRefusal = failure instanceof ApiException api
                && (api.is(Reason.FORBIDDEN) || api.is(Reason.UNAUTHORIZED))
                && !hasWatched;
        if (!message.equals(problem)) {
            LOG.atLevel(isRefusal && informer.isSupervised() ? Level.DEBUG : Level.WARN)
                    .log("{}", message);
        }
        problem = message;
        if (isRefusal) {
            enter(State.REFUSED);
        }
    }

    private void enter(State next) {
        if (state != next) {
            state = next;
            informer.stateChanged();
        }
    }

    private void watch(int mine) {
        if (mine != step || stopped) {
            return;
        }
        Duration limit = informer.options().silenceLimit();
        // Shorter than the limit, so that a healthy server always says something in time, if only goodbye.
        Duration length = Duration.ofMillis(Math.round(limit.toMillis() * (0.7 + 0.1 * scheduler.random())));
        Watch watch = new Watch(mine);
        Cancellable stream = lister.watch(resumeFrom, length, watch);
        watch.deadline = scheduler.schedule(limit, () -> watch.checkSilence(limit));
        current = () -> {
            stream.cancel();
            watch.deadline.cancel();
        };
    }

    private void watchAfter(Duration pause) {
        int mine = nextStep();
        current = scheduler.schedule(pause, () -> {
            synchronized (lock) {
                watch(mine);
            }
        });
    }

    /** A server that was restored from a backup accepts a watch from its own future, and then says nothing. */
    private void checkVersionAfter(Duration pause) {
        int mine = nextStep();
        current = scheduler.schedule(pause, () -> {
            OptionalLong latest = lister.latestVersion();
            synchronized (lock) {
                if (mine == step && latest.orElse(Long.MAX_VALUE) < timeline.position()) {
                    LOG.warn("The server has gone back to an earlier state; listing {} again", informer.kind());
                    listAfter(Duration.ZERO);
                } else {
                    watch(mine);
                }
            }
        });
    }

    private final class Watch implements WatchListener {
        private final int mine;
        private final long begunAt = scheduler.nanoTime();
        private long heardAt = begunAt;
        private boolean sawEvent;
        private Cancellable deadline = Cancellable.NONE;

        Watch(int mine) {
            this.mine = mine;
        }

        @Override
        public void opened() {
            ifCurrent(() -> {
                if (!problem.isEmpty() && state == State.SYNCED && hasWatched) {
                    LOG.info("The watch on {} is back", informer.kind());
                }
                connected = true;
                problem = "";
                lastHeard = scheduler.nanoTime();
                hasWatched = true;
                enter(State.SYNCED);
            });
        }

        @Override
        public void event(WatchEvent event) {
            ifCurrent(() -> {
                heardAt = scheduler.nanoTime();
                lastHeard = heardAt;
                sawEvent = true;
                resumeFrom = Metadata.of(event.object()).resourceVersion();
                timeline.watched(event);
                release(0);
            });
        }

        @Override
        public void closed(@Nullable ApiException failure) {
            ifCurrent(() -> {
                boolean wasHealthy = sawEvent || scheduler.since(begunAt).compareTo(SHORTEST_HEALTHY_WATCH) >= 0;
                failures = wasHealthy && connected ? 0 : failures + 1;
                Duration pause = failures == 0 ? Duration.ZERO : BACKOFF.delay(failures, scheduler.random());
                if (failure != null && needsList(failure)) {
                    LOG.debug("Listing {} again: {}", informer.kind(), failure.detail());
                    listAfter(pause);
                    return;
                }
                if (failure != null) {
                    report(failure);
                }
                if (failure == null && sawEvent) {
                    watchAfter(pause);
                } else {
                    checkVersionAfter(pause);
                }
            });
        }

        void checkSilence(Duration limit) {
            ifCurrent(() -> {
                Duration left = limit.minus(scheduler.since(heardAt));
                if (left.compareTo(Duration.ZERO) > 0) {
                    deadline = scheduler.schedule(left, () -> checkSilence(limit));
                    return;
                }
                problem = "the watch on " + informer.kind() + " was silent for " + Durations.format(limit);
                LOG.warn("Watching again: {}", problem);
                watchAfter(Duration.ZERO);
            });
        }

        private void ifCurrent(Runnable action) {
            try {
                synchronized (lock) {
                    if (mine == step) {
                        action.run();
                    }
                }
            } catch (Error e) {
                informer.died(e);
            }
        }
    }

    /** The last case is a server that is behind us, and says so. */
    private static boolean needsList(ApiException failure) {
        return failure.is(Reason.EXPIRED)
                || failure.is(Reason.NOT_FOUND)
                || failure.detail().contains("Too large resource version");
    }
}
