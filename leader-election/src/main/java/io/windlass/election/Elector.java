package io.windlass.election;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.MoreExecutors;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.windlass.client.Client;
import io.windlass.client.Fence;
import io.windlass.client.Transport;
import io.windlass.connect.Connection;
import io.windlass.controller.Handover;
import io.windlass.controller.Leadership;
import io.windlass.events.Event;
import io.windlass.internal.EventRecorder;
import io.windlass.json.Json;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.rights.Rights;
import io.windlass.stability.Internal;
import io.windlass.time.Cancellable;
import io.windlass.time.Durations;
import io.windlass.time.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Contends for one lock, with replicas written in Java or Go. Give it to a manager, or {@link #start} it alone.
 *
 * <pre>{@code
 * try (var elector = Elector.builder(connection, ObjectKey.of("web", "website-controller")).build();
 *         var manager = Manager.builder(connection).leadership(elector).build()) {
 *     manager.run();
 * }
 * }</pre>
 *
 * <p>Safe for any thread.
 */
public final class Elector implements Leadership, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Elector.class);
    private static final Duration AFTER_A_RACE = Duration.ofMillis(20);
    private static final Duration EVENT_FLUSH_TIMEOUT = Duration.ofMillis(300);

    private final ElectorBuilder.Settings settings;
    private final Lock lock;
    private final Scheduler scheduler;
    private final Runnable closeResources;
    private final Contender contender;
    private final LockWatch watch;
    private final EventRecorder events;
    private final Executor callbacks;
    private final CompletableFuture<Void> resigned = new CompletableFuture<>();

    // Guarded by this, which is never held across a request or a callback.
    private @Nullable Listener listener;
    private @Nullable Term term;
    private @Nullable Handover resignation;
    private Metadata lockObject = Metadata.EMPTY;
    private Cancellable nextAttempt = Cancellable.NONE;
    private Cancellable deadline = Cancellable.NONE;
    private boolean attempting;
    private boolean changedMeanwhile;
    private boolean campaigning;
    private final CompletableFuture<Void> firstAttempt = new CompletableFuture<>();
    private String leader = "";
    private String problem = "";

    Elector(ElectorBuilder.Settings settings, Lock lock, Client client, Scheduler scheduler, Runnable closeResources) {
        this.settings = settings;
        this.lock = lock;
        this.scheduler = scheduler;
        this.closeResources = closeResources;
        this.contender = new Contender(lock, settings.identity(), settings.timing(), scheduler);
        this.watch = new LockWatch(lock, settings.watches(), () -> scheduler.execute(this::attempt));
        this.events = new EventRecorder(client, scheduler, new CompositeMeterRegistry());
        this.callbacks = MoreExecutors.newSequentialExecutor(scheduler::execute);
    }

    /** Begins to set up an elector. It gets connections and a request budget of its own, so no backlog delays it. */
    public static ElectorBuilder builder(Connection connection, ObjectKey lock) {
        // One request that hangs must leave time for another before the deadline.
        return new ElectorBuilder(
                timing -> connection
                        .withRate(50, 50)
                        .withTimeout(timing.renewDeadline().dividedBy(2).plusMillis(1))
                        .open(),
                true,
                lock);
    }

    /** Begins to set up an elector over a transport, such as a fake cluster's. The caller closes the transport. */
    public static ElectorBuilder builder(Transport transport, ObjectKey lock) {
        return new ElectorBuilder(timing -> transport, false, lock);
    }

    /** Returns the name that the lock shows while this elector holds it. */
    public String identity() {
        return settings.identity();
    }

    /** Returns whether it leads at this instant. */
    public synchronized boolean isLeading() {
        return term != null && term.permitsWrites();
    }

    /** Returns where it stands. */
    public synchronized ElectionStatus status() {
        ElectionStatus.State state = isLeading()
                ? ElectionStatus.State.LEADING
                : !campaigning && (listener != null || resignation != null)
                        ? ElectionStatus.State.STOPPED
                        : !problem.isEmpty()
                                ? ElectionStatus.State.LOCK_UNAVAILABLE
                                : firstAttempt.isDone() ? ElectionStatus.State.STANDBY : ElectionStatus.State.STARTING;
        return new ElectionStatus(state, leader, problem);
    }

    /** Begins to contend without a manager, and returns at once. The builder's callbacks hear what happens. */
    public void start() {
        campaign(new Listener() {
            @Override
            public void elected(Fence fence, Handover fromPredecessor) {}

            @Override
            public void deposed() {}

            @Override
            public void failed(RuntimeException cause) {
                CompletableFuture<Void> unused = resign(Handover.NONE);
            }
        });
    }

    @Internal
    @Override
    public synchronized void campaign(Listener hearer) {
        checkState(listener == null, "this elector has already been started");
        listener = hearer;
        campaigning = resignation == null;
        scheduler.execute(this::attempt);
    }

    @Internal
    @Override
    public void afterFirstAttempt(Runnable task) {
        CompletableFuture<Void> unused = firstAttempt.thenRunAsync(task, callbacks);
    }

    @Internal
    @Override
    public synchronized CompletableFuture<Void> resign(Handover handover) {
        if (resignation == null) {
            // After a lost lease another leader may have written, so our resourceVersions must not be handed over.
            resignation = isLeading() ? handover : Handover.NONE;
            stopCampaign();
            endTerm();
            if (!attempting) {
                callbacks.execute(this::release);
            }
            Cancellable patience = scheduler.schedule(settings.timing().leaseDuration(), this::leaveToExpire);
            CompletableFuture<Void> unused = resigned.thenRun(patience::cancel);
        }
        return resigned.copy();
    }

    @Internal
    @Override
    public Rights rights() {
        Rights rights = Rights.to(lock.kind(), "get", "update")
                .plus(settings.watches() ? Rights.to(lock.kind(), "watch") : Rights.NONE)
                .named(lock.key().name())
                .plus(Rights.to(lock.kind(), "create"));
        return (settings.recordsEvents() ? rights.plus(Rights.to(Kinds.EVENT, "create", "patch")) : rights)
                .in(lock.key().namespace());
    }

    /**
     * Ends the wait for the release after a whole lease. This breaks the deadlock of a callback that calls {@link
     * #close}.
     */
    private void leaveToExpire() {
        if (resigned.complete(null)) {
            LOG.warn("{} was left to expire: a callback or a request has not ended for a whole lease", lock);
        }
    }

    /**
     * Resigns, waits until the lock is released or has expired, and ends the threads and connections that the elector
     * made. The release follows the callbacks, so a call from one of them waits out the lease.
     */
    @Override
    public void close() {
        scheduler.await(resign(Handover.NONE));
        closeResources.run();
    }

    private void attempt() {
        synchronized (this) {
            changedMeanwhile = attempting;
            if (!campaigning || attempting) {
                return;
            }
            attempting = true;
        }
        Contender.Outcome outcome;
        Instant begunOn = scheduler.now();
        long begunAt = scheduler.nanoTime();
        try {
            outcome = contender.attempt();
        } catch (RuntimeException | Error e) {
            // conclude() must run after any failure, or resign() would wait for this attempt for ever.
            outcome = new Contender.Failed(e.toString());
        }
        // Only the wall clock counts the time for which the machine was suspended after the renewal was sent.
        Duration suspended = Duration.between(begunOn, scheduler.now()).minus(scheduler.since(begunAt));
        conclude(
                outcome instanceof Contender.Held held && !suspended.isNegative()
                        ? held.sentEarlierBy(suspended)
                        : outcome);
    }

    private synchronized void conclude(Contender.Outcome outcome) {
        attempting = false;
        if (resignation != null) {
            firstAttempt.complete(null);
            callbacks.execute(this::release);
            return;
        }
        Duration pause = campaigning ? act(outcome) : Duration.ZERO;
        firstAttempt.complete(null);
        if (campaigning) {
            nextAttempt.cancel();
            nextAttempt = scheduler.schedule(changedMeanwhile && term == null ? Duration.ZERO : pause, this::attempt);
        }
    }

    /** Returns how long to pause before the next attempt. */
    private Duration act(Contender.Outcome outcome) {
        Duration period = settings.timing().retryPeriod();
        if (outcome instanceof Contender.Failed failed) {
            if (!failed.problem().equals(problem)) {
                LOG.warn("Leader election: {}", failed.problem());
            }
            problem = failed.problem();
            // A leader has only until its deadline, so it tries more often.
            return term == null ? period : period.dividedBy(4);
        }
        problem = "";
        if (outcome instanceof Contender.Held held) {
            held(held);
            return period;
        }
        if (outcome instanceof Contender.Taken taken) {
            lose(taken.holder() + " has taken it", null);
            saw(taken.holder());
            if (campaigning) {
                watch.keepOpen();
            }
            return Collections.min(List.of(period, taken.expiresIn()));
        }
        return AFTER_A_RACE;
    }

    private void held(Contender.Held held) {
        long endsAt = held.sentAt() + settings.timing().renewDeadline().toNanos();
        lockObject = held.lock();
        if (term != null && held.unbroken()) {
            term.extendTo(endsAt);
        }
        if (!held.unbroken() || !isLeading()) {
            lose(held.unbroken() ? "it was not renewed in time" : "it was deleted or released by somebody else", null);
        }
        Term next = new Term(scheduler, endsAt);
        if (term == null && campaigning && next.permitsWrites()) {
            begin(next, held.handover());
        }
    }

    private void begin(Term next, Handover handover) {
        term = next;
        watch.close();
        LOG.info("{} leads, holding {}", identity(), lock);
        Listener hearer = requireNonNull(listener);
        callbacks.execute(() -> {
            try {
                hearer.elected(next, handover);
                settings.callbacks().started().accept(next);
            } catch (RuntimeException e) {
                abandon(e);
            }
        });
        saw(identity());
        record("became leader");
        checkDeadline(next);
    }

    private synchronized void checkDeadline(Term checked) {
        if (!checked.equals(term)) {
            return;
        }
        if (checked.permitsWrites()) {
            deadline = scheduler.schedule(checked.left(), () -> checkDeadline(checked));
        } else {
            lose(
                    "it was not renewed within "
                            + Durations.format(settings.timing().renewDeadline())
                            + (problem.isEmpty() ? "" : " (" + problem + ")"),
                    null);
        }
    }

    /** A leader whose work did not start must not keep the lock. */
    private synchronized void abandon(RuntimeException cause) {
        LOG.error("Giving up {}: the start of the term failed", lock, cause);
        stopCampaign();
        lose("the start of the term failed with " + cause, cause);
    }

    private void lose(String why, @Nullable RuntimeException cause) {
        if (term == null) {
            return;
        }
        Listener hearer = requireNonNull(listener);
        String message = "lost the leadership of " + lock + ": " + why;
        if (settings.lostTerm() == LostTerm.STOP || !campaigning) {
            stopCampaign();
            callbacks.execute(() -> hearer.failed(new LeadershipLostException(message, cause)));
        } else {
            callbacks.execute(hearer::deposed);
        }
        LOG.warn("{} {}", identity(), message);
        endTerm();
    }

    private void endTerm() {
        if (term != null) {
            term.end();
            term = null;
            deadline.cancel();
            record("stopped leading");
            call(settings.callbacks().stopped());
        }
    }

    private void stopCampaign() {
        campaigning = false;
        nextAttempt.cancel();
        watch.close();
    }

    private void release() {
        Handover handover;
        synchronized (this) {
            handover = requireNonNull(resignation);
        }
        try {
            contender.release(handover);
        } catch (RuntimeException e) {
            LOG.warn("{} is left to expire: {}", lock, e.getMessage());
        }
        Cancellable timer = scheduler.schedule(EVENT_FLUSH_TIMEOUT, () -> resigned.complete(null));
        events.whenFlushed(() -> {
            timer.cancel();
            resigned.complete(null);
        });
    }

    private void saw(String holder) {
        if (!holder.equals(leader)) {
            leader = holder;
            if (!holder.equals(identity())) {
                LOG.info("{} stands by: {} holds {}", identity(), Json.of(holder), lock);
            }
            call(() -> settings.callbacks().newLeader().accept(holder));
        }
    }

    private void record(String what) {
        if (settings.recordsEvents()) {
            events.record(
                    lockObject.name(),
                    lock.kind(),
                    lockObject,
                    Event.normal("LeaderElection", identity() + " " + what));
        }
    }

    private void call(Runnable callback) {
        callbacks.execute(() -> {
            try {
                callback.run();
            } catch (RuntimeException e) {
                LOG.error("A leader election callback failed", e);
            }
        });
    }
}
