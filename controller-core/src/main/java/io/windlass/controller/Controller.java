package io.windlass.controller;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.cache.Change;
import io.windlass.cache.Informer;
import io.windlass.client.ApiException;
import io.windlass.client.Fence;
import io.windlass.client.RefusedException.Reason;
import io.windlass.health.CacheHealth;
import io.windlass.health.ControllerHealth;
import io.windlass.health.KeyStatus;
import io.windlass.internal.ControllerMetrics;
import io.windlass.internal.ControllerMetrics.Ending;
import io.windlass.queue.Priority;
import io.windlass.queue.WorkQueue;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;
import io.windlass.resource.UndecodableException;
import io.windlass.stability.Internal;
import io.windlass.time.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** A declared controller: its queue and its workers. Its manager starts and stops it. Safe for any thread. */
public final class Controller {
    private static final Logger LOG = LoggerFactory.getLogger(Controller.class);
    private static final Duration LONGEST_RACE = Duration.ofSeconds(30);

    private final Definition<?> definition;
    private final Scheduler scheduler;
    private final Caches caches;
    private final ControllerMetrics metrics;
    private final WorkQueue<ObjectKey> queue;
    private final UnknownWrites unknown;
    private final LostChildren lostChildren;
    private final Triggers triggers;
    private final Polls polls;
    private final Turn<?> turn;
    private final Consumer<Error> onDeath;
    private final Map<ObjectKey, Failure> failures = new ConcurrentHashMap<>();

    private final Object lock = new Object();
    /** When each key that a worker has was taken. */
    private final Map<ObjectKey, Long> working = new HashMap<>();

    private final List<Runnable> whenIdle = new ArrayList<>();
    private int workers;
    /** Whether the lock's holder is a worker at the end of its turn, whose thread can take the next key. */
    private boolean callerIsFinishing;
    /** For each cache, whether its kind was served when all keys were last woken. The supervisor guards it. */
    private List<Boolean> served = List.of();
    /** Null unless the controller runs. */
    private volatile @Nullable Fence term;

    private record Failure(String message, long since, boolean isLogged) {}

    <T> Controller(Definition<T> definition, Services services, Consumer<Error> onDeath) {
        this.definition = definition;
        this.scheduler = services.scheduler();
        this.onDeath = onDeath;
        Map<ResourceType, Informer> informers = new LinkedHashMap<>();
        definition
                .kinds()
                .forEach(
                        (type, kind) -> informers.put(type, services.informers().obtain(kind)));
        this.caches = new Caches(informers);
        this.metrics = new ControllerMetrics(services.meters(), definition.name());
        this.queue = new WorkQueue<>(scheduler, ObjectKey::namespace, services.backoff(), () -> {
            metrics.added();
            dispatch();
        });
        this.unknown = new UnknownWrites(services);
        this.lostChildren =
                new LostChildren(definition.kind(), services.informers().obtain(definition.kind()));
        this.triggers = new Triggers(definition, caches, queue::add);
        this.polls = new Polls(definition, services, key -> queue.add(key, Priority.BACKGROUND), onDeath);
        this.turn = new Turn<>(definition, caches, services, unknown, metrics);
        definition.indexes().forEach(index -> caches.store(index.kind()).addIndex(index));
        // Every cache, since a reconcile may write a kind that only another controller reads.
        services.informers()
                .onEach(informer ->
                        informer.onChange(change -> changed(informer.kind().resource(), change)));
        registerGauges();
    }

    /** Returns the controller's name. */
    public String name() {
        return definition.name();
    }

    /** Returns the kind that it reconciles. */
    public Kind<?> kind() {
        return definition.kind();
    }

    /** Returns the kinds that it declared with {@code owns}. */
    @Internal
    public List<Kind<?>> ownedKinds() {
        return definition.kinds().values().stream()
                .filter(kind -> definition.owned().contains(kind.resource()))
                .toList();
    }

    /** Queues a key, for news from outside the cluster. A controller that is not running queues all when it starts. */
    public void wake(ObjectKey key) {
        queue.add(key);
    }

    /** Returns every key that is queued, being reconciled, or waiting for a timer. */
    public List<KeyStatus> busyKeys() {
        return queue.keys().stream().sorted().map(this::statusOf).toList();
    }

    /** Returns why the key is, or is not, moving. */
    public KeyStatus statusOf(ObjectKey key) {
        WorkQueue.Place place = queue.placeOf(key);
        List<String> waitingFor = unknown.describe(key);
        KeyStatus.State state = term == null
                ? KeyStatus.State.NOT_RUNNING
                : place.held()
                        ? KeyStatus.State.RECONCILING
                        : !waitingFor.isEmpty()
                                ? KeyStatus.State.WAITING_FOR_WRITE
                                : place.queued()
                                        ? KeyStatus.State.QUEUED
                                        : place.failures() > 0
                                                ? KeyStatus.State.BACKING_OFF
                                                : place.dueIn().isPresent()
                                                        ? KeyStatus.State.SCHEDULED
                                                        : KeyStatus.State.IDLE;
        Failure failure = failures.get(key);
        return new KeyStatus(
                key, state, place.dueIn(), place.failures(), failure == null ? "" : failure.message(), waitingFor);
    }

    /**
     * Gives a key its turn on the calling thread, exactly as a worker would. It is for tests of a manager that has no
     * workers; see {@link Manager#startWithoutWorkers}.
     *
     * @throws IllegalStateException if the controller is not running, or a worker has the key
     */
    @Internal
    @CanIgnoreReturnValue
    public Attempt reconcileNow(ObjectKey key) {
        Fence current = term;
        if (current == null) {
            throw new IllegalStateException(name() + " is not running; it waits for " + missingKinds());
        }
        checkState(queue.hold(key), "%s is already being reconciled", key);
        try {
            return attempt(key, current);
        } finally {
            queue.done(key);
        }
    }

    ControllerHealth health() {
        return new ControllerHealth(name(), term != null, missingKinds(), queue.size());
    }

    Collection<Informer> informers() {
        return caches.informers.values();
    }

    List<String> missingKinds() {
        return informers().stream()
                .filter(informer -> !isUsable(informer))
                .map(informer -> informer.kind().toString())
                .toList();
    }

    private boolean isUsable(Informer informer) {
        CacheHealth.State state = informer.state();
        return state == CacheHealth.State.SYNCED
                || (state == CacheHealth.State.ABSENT
                        && definition.optional().contains(informer.kind().resource()));
    }

    /** Runs under this term, and looks at everything again: changes were not queued while it was stopped. */
    void start(Fence fence, boolean withWorkers) {
        term = fence;
        served = servedKinds();
        triggers.wakeAll();
        polls.start();
        synchronized (lock) {
            workers = withWorkers ? definition.workers() : 0;
        }
        dispatch();
    }

    /** Whether an optional kind is served may matter to any key, even if the kind has no objects. */
    void noticeOptionalKinds() {
        List<Boolean> now = servedKinds();
        if (isRunning() && !now.equals(served)) {
            served = now;
            triggers.wakeAll();
        }
    }

    private List<Boolean> servedKinds() {
        return informers().stream()
                .map(informer -> informer.state() == CacheHealth.State.SYNCED)
                .toList();
    }

    boolean isRunning() {
        return term != null;
    }

    /** Begins no more reconciles. Those under way go on, under the term that they began in. */
    void stop() {
        polls.stop();
        synchronized (lock) {
            workers = 0;
            term = null;
        }
    }

    /** Stops for good, and runs the task once no reconcile is under way. */
    void close(Runnable drained) {
        stop();
        queue.close();
        synchronized (lock) {
            whenIdle.add(drained);
        }
        dispatch();
    }

    boolean hasUnknownWrites() {
        return unknown.any();
    }

    private void changed(ResourceType type, Change change) {
        unknown.observe(type, change).forEach(queue::add);
        if (term != null && caches.informers.containsKey(type)) {
            if (change.after() == null && definition.owned().contains(type)) {
                lostChildren.lost(type, Metadata.of(change.latest()));
            }
            triggers.changed(type, change);
        }
    }

    private void dispatch() {
        synchronized (lock) {
            while (working.size() < workers) {
                ObjectKey key = queue.poll();
                if (key == null) {
                    break;
                }
                working.put(key, scheduler.nanoTime());
                if (callerIsFinishing) {
                    callerIsFinishing = false;
                    scheduler.continueWith(() -> work(key));
                } else {
                    scheduler.execute(() -> work(key));
                }
            }
            if (working.isEmpty()) {
                whenIdle.forEach(scheduler::execute);
                whenIdle.clear();
            }
        }
    }

    private void work(ObjectKey key) {
        try {
            Fence current = term;
            // The manager hears of a kind's going, or a term's end, a moment after it has happened.
            if (current != null && current.permitsWrites() && Iterables.all(informers(), this::isUsable)) {
                metrics.waited(queue.waited(key));
                attempt(key, current);
            } else if (current != null) {
                queue.retry(key);
            }
        } catch (Error e) {
            onDeath.accept(e);
        } finally {
            finish(key);
        }
    }

    private void finish(ObjectKey key) {
        synchronized (lock) {
            working.remove(key);
            callerIsFinishing = true;
            try {
                queue.done(key);
                dispatch();
            } finally {
                callerIsFinishing = false;
            }
        }
    }

    @CanIgnoreReturnValue
    private Attempt attempt(ObjectKey key, Fence current) {
        long start = scheduler.nanoTime();
        MDC.put("controller", name());
        MDC.put("key", key.toString());
        try {
            lostChildren.confirm(key);
            Attempt attempt = turn.take(key, current);
            Optional<Duration> held = unknown.hold(key);
            if (attempt instanceof Attempt.Held) {
                // The hold may have ended since the turn looked, and the key must not be lost between the two.
                queue.addAfter(key, held.orElse(Duration.ZERO));
            } else {
                queue.cancelDelay(key);
                Ending ending = planNextTurn(key, attempt);
                metrics.reconciled(ending, scheduler.since(start));
                // A key in backoff comes back anyway, and a sooner timer would keep a failing server busy.
                if (ending != Ending.ERROR && ending != Ending.REQUEUE) {
                    held.ifPresent(left -> queue.addAfter(key, left));
                }
            }
            return attempt;
        } finally {
            MDC.remove("controller");
            MDC.remove("key");
        }
    }

    private Ending planNextTurn(ObjectKey key, Attempt attempt) {
        if (attempt instanceof Attempt.Threw threw) {
            report(key, threw.exception());
            queue.retry(key);
            return Ending.ERROR;
        }
        failures.remove(key);
        Result result = attempt instanceof Attempt.Returned returned ? returned.result() : Result.done();
        if (result instanceof Result.Retry) {
            queue.retry(key);
            return Ending.REQUEUE;
        }
        queue.resetBackoff(key);
        if (result instanceof Result.After after) {
            queue.addAfter(key, after.delay());
            return Ending.REQUEUE_AFTER;
        }
        return Ending.SUCCESS;
    }

    /** Races are the normal course of things unless they last, and a failure that repeats is news only once. */
    private void report(ObjectKey key, Exception exception) {
        boolean isExplained = exception instanceof ApiException || exception instanceof UndecodableException;
        String message = isExplained ? String.valueOf(exception.getMessage()) : exception.toString();
        Failure last = failures.get(key);
        long since = last == null ? scheduler.nanoTime() : last.since();
        boolean isRecent = scheduler.since(since).compareTo(LONGEST_RACE) < 0;
        boolean isRace = exception instanceof ApiException api
                && ((api.is(Reason.CONFLICT) && isRecent) || api.is(Reason.NOT_LEADING));
        failures.put(key, new Failure(message, since, !isRace));
        if (isRace || (last != null && last.isLogged() && last.message().equals(message))) {
            LOG.debug("{} will retry {}: {}", name(), key, message);
        } else if (isExplained) {
            LOG.warn("{} will retry {}: {}", name(), key, message);
        } else {
            LOG.error("{} will retry {}", name(), key, exception);
        }
    }

    private void registerGauges() {
        metrics.queueGauge("workqueue.depth", "Keys that wait for a worker", queue::size);
        metrics.queueGauge(
                "workqueue.unfinished.work.seconds",
                "Summed age of the reconciles under way",
                () -> ages(workingSince()).sum());
        metrics.queueGauge(
                "workqueue.longest.running.processor.seconds",
                "Age of the oldest reconcile under way",
                () -> ages(workingSince()).max().orElse(0));
        metrics.controllerGauge(
                "controller.runtime.active.workers",
                "Reconciles under way",
                () -> workingSince().size());
        metrics.controllerGauge("controller.runtime.max.concurrent.reconciles", "Workers", definition::workers);
        metrics.controllerGauge(
                "windlass.longest.failing.key.seconds",
                "How long the longest-failing key has failed",
                () -> ages(failures.values().stream().map(Failure::since).toList())
                        .max()
                        .orElse(0));
    }

    private List<Long> workingSince() {
        synchronized (lock) {
            return List.copyOf(working.values());
        }
    }

    private DoubleStream ages(List<Long> nanoTimes) {
        return nanoTimes.stream().mapToDouble(since -> scheduler.since(since).toMillis() / 1e3);
    }
}
