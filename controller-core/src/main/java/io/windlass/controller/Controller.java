package io.windlass.controller;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.windlass.cache.Change;
import io.windlass.cache.Informer;
import io.windlass.client.Fence;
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
import io.windlass.rights.Rights;
import io.windlass.stability.Internal;
import io.windlass.time.Scheduler;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** A declared controller. Its manager starts and stops it. Safe for any thread. */
public final class Controller {
    private static final Duration FIRST_USE_RECHECK = Duration.ofMillis(100);

    private final Definition<?> definition;
    private final Scheduler scheduler;
    private final Caches caches;
    private final LazyCaches lazyCaches;
    private final ControllerMetrics metrics;
    private final WorkQueue<ObjectKey> queue;
    private final Workers workers;
    private final Retries retries;
    private final Wakeups wakeups;
    private final UnknownWrites unknown;
    private final LostChildren lostChildren;
    private final Triggers triggers;
    private final Polls polls;
    private final RepeatedCleanups cleanups;
    private final AppliedChildren applied = new AppliedChildren();
    private final NamespaceGate namespaces;
    private final ObservationRegistry observations;
    private final Turn<?> turn;

    /** For each cache, whether its kind was served when all keys were last woken. The supervisor guards it. */
    private List<Boolean> served = List.of();

    /** Null unless the controller runs. */
    private volatile @Nullable Fence term;

    <T> Controller(Definition<T> definition, Services services, Consumer<Error> onDeath) {
        this.definition = definition;
        this.scheduler = services.scheduler();
        Map<ResourceType, Informer> informers = new LinkedHashMap<>();
        definition
                .kinds()
                .forEach((type, kind) -> informers.put(
                        type,
                        definition.lazy().contains(type)
                                ? services.informers().declare(kind)
                                : services.informers().obtain(kind)));
        this.caches = new Caches(informers);
        this.lazyCaches = new LazyCaches(definition, informers);
        this.metrics = new ControllerMetrics(services.meters(), definition.name());
        this.queue = new WorkQueue<>(scheduler, ObjectKey::namespace, services.backoff(), this::keyBecameReady);
        this.workers = new Workers(definition.name(), queue, services, this::work, onDeath);
        this.retries = new Retries(definition.name(), queue, scheduler);
        this.wakeups = new Wakeups(definition, queue);
        this.unknown = new UnknownWrites(services);
        this.lostChildren =
                new LostChildren(definition.kind(), services.informers().obtain(definition.kind()), scheduler);
        this.triggers = new Triggers(definition, caches, wakeups);
        this.polls = new Polls(definition, services, key -> queue.add(key, Priority.BACKGROUND), onDeath);
        this.cleanups = new RepeatedCleanups(scheduler, queue::add);
        this.turn = new Turn<>(
                definition, caches, services, new Turn.Memory(unknown, applied, cleanups, lazyCaches), metrics);
        this.namespaces = new NamespaceGate(definition, caches, lazyCaches, queue::add);
        this.observations = services.observations();
        if (definition.predecessor().isPresent()) {
            definition.ownedKinds().forEach(child -> caches.store(child).addIndex(InheritedChildren.indexOf(child)));
        }
        definition.indexes().forEach(index -> caches.store(index.kind()).addIndex(index));
        // Every cache, since a reconcile may write a kind that only another controller reads.
        services.informers().onEach(this::listenTo);
        metrics.queueGauge("workqueue.depth", "Keys that wait for a worker", queue::size);
        metrics.controllerGauge("controller.runtime.max.concurrent.reconciles", "Workers", definition::workers);
        workers.measureIn(metrics);
        retries.measureIn(metrics);
    }

    /** Returns the controller's name. */
    public String name() {
        return definition.name();
    }

    /** Returns the kind that it reconciles. */
    public Kind<?> kind() {
        return definition.kind();
    }

    /** Returns how often the author's code has been called for a key. */
    @Internal
    public long reconciles() {
        return turn.calls();
    }

    /** Queues a key, for news from outside the cluster. A controller that is not running queues all when it starts. */
    public void wake(ObjectKey key) {
        queue.add(key);
    }

    /** Returns every key that is queued, being reconciled, waiting for a timer or unreadable. */
    public List<KeyStatus> busyKeys() {
        return Stream.concat(queue.keys().stream(), retries.failingKeys().stream())
                .distinct()
                .sorted()
                .map(this::statusOf)
                .toList();
    }

    /** Returns why the key is, or is not, moving. */
    public KeyStatus statusOf(ObjectKey key) {
        WorkQueue.Place place = queue.placeOf(key);
        List<String> waitingFor = unknown.describe(key);
        return new KeyStatus(
                key,
                stateOf(place, !waitingFor.isEmpty()),
                place.dueIn(),
                place.failures(),
                retries.lastError(key),
                waitingFor);
    }

    private KeyStatus.State stateOf(WorkQueue.Place place, boolean awaitsWrite) {
        if (!isRunning()) {
            return KeyStatus.State.NOT_RUNNING;
        }
        if (place.held()) {
            return KeyStatus.State.RECONCILING;
        }
        if (awaitsWrite) {
            return KeyStatus.State.WAITING_FOR_WRITE;
        }
        if (place.queued()) {
            return KeyStatus.State.QUEUED;
        }
        if (place.failures() > 0) {
            return KeyStatus.State.BACKING_OFF;
        }
        return place.dueIn().isPresent() ? KeyStatus.State.SCHEDULED : KeyStatus.State.IDLE;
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

    Rights rightsToWrite() {
        return definition.rightsToWrite(kind ->
                requireNonNull(caches.informers.get(kind.resource())).options().namespaces());
    }

    ControllerHealth health() {
        return new ControllerHealth(name(), isRunning(), missingKinds(), queue.size());
    }

    /** Describes each reconcile that has outlived its deadline and an interrupt. */
    List<String> hungReconciles() {
        return workers.hung();
    }

    LazyCaches lazyCaches() {
        return lazyCaches;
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
        return lazyCaches.doesWithout(informer)
                || (state == CacheHealth.State.SYNCED && !informer.isStale())
                || (state == CacheHealth.State.ABSENT
                        && definition.optional().contains(informer.kind().resource()));
    }

    /** Starts the workers, and enqueues every object, since events were ignored while the controller was stopped. */
    void start(Fence fence, int mostWorkers) {
        term = fence;
        served = servedKinds();
        cleanups.termBegan();
        triggers.wakeAll();
        polls.start();
        limitWorkers(mostWorkers);
    }

    /** Runs the declared number of workers, or this many if that is fewer. A stopped controller runs none. */
    void limitWorkers(int mostWorkers) {
        if (isRunning()) {
            workers.limitTo(Math.min(mostWorkers, definition.workers()));
        }
    }

    /** Enqueues the keys that waited for a namespace, and every key if an optional kind has come or gone. */
    void cachesChanged() {
        namespaces.cachesChanged();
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
        workers.limitTo(0);
        term = null;
    }

    /** Stops for good, and runs the task once no reconcile is under way. */
    void close(Runnable drained) {
        stop();
        queue.close();
        workers.whenIdle(drained);
    }

    boolean hasUnknownWrites() {
        return unknown.any();
    }

    private void keyBecameReady() {
        metrics.added();
        workers.dispatch();
    }

    private void listenTo(Informer informer) {
        ResourceType type = informer.kind().resource();
        boolean isOwned = definition.owned().contains(type);
        Consumer<Change> enqueue = triggers.forChangesOf(type);
        informer.onChange(change -> {
            // Every controller hears of every change, and most have no write under way.
            if (unknown.any()) {
                unknown.observe(type, change).forEach(queue::add);
            }
            if (change.after() == null) {
                applied.forget(type, ObjectKey.of(change.latest()));
            }
            if (isRunning()) {
                if (change.after() == null && isOwned) {
                    lostChildren.lost(type, Metadata.of(change.latest()));
                }
                enqueue.accept(change);
            }
        });
    }

    private void work(ObjectKey key) {
        Fence current = term;
        // Checked again here, because the supervisor stops the controller only a moment after a CRD is deleted or the
        // lease is lost.
        if (current != null && current.permitsWrites() && Iterables.all(informers(), this::isUsable)) {
            metrics.waited(queue.waited(key));
            if (namespaces.admits(key)) {
                attempt(key, current);
            } else {
                queue.resetBackoff(key);
                retries.forget(key);
            }
        } else if (current != null && !lazyCaches.haveBeenListed()) {
            // A first use must not count as a failed attempt.
            queue.addAfter(key, FIRST_USE_RECHECK);
        } else if (current != null) {
            queue.retry(key);
        }
    }

    @CanIgnoreReturnValue
    private Attempt attempt(ObjectKey key, Fence current) {
        Observation observation = Observation.createNotStarted("windlass.reconcile", observations);
        if (observation.isNoop()) {
            return takeTurn(key, current, observation);
        }
        return requireNonNull(observation
                .contextualName("reconcile " + name())
                .lowCardinalityKeyValue("controller", name())
                .lowCardinalityKeyValue("result", "held")
                .highCardinalityKeyValue("key", key.toString())
                .observe(() -> takeTurn(key, current, observation)));
    }

    private Attempt takeTurn(ObjectKey key, Fence current, Observation observation) {
        long start = scheduler.nanoTime();
        MDC.put("controller", name());
        MDC.put("key", key.toString());
        Wakeups.Pending pending = wakeups.hold(key);
        boolean backsOff = false;
        try {
            lostChildren.confirm(key);
            WritePath path = unknown.pathFor(key, namespaces.fence(current, key), pending);
            Attempt attempt = turn.take(new Turn.Start(path, queue.placeOf(key).failures() + 1));
            if (attempt instanceof Attempt.Threw threw) {
                observation.error(threw.exception());
            }
            Optional<Duration> held = unknown.hold(key);
            if (attempt instanceof Attempt.Held) {
                // The write may have been confirmed since Turn checked. The key is then enqueued at once, or it would
                // be lost.
                queue.addAfter(key, held.orElse(Duration.ZERO));
                return attempt;
            }
            Ending ending = retries.plan(key, attempt);
            metrics.reconciled(ending, scheduler.since(start));
            observation.lowCardinalityKeyValue("result", ending.name().toLowerCase(Locale.ROOT));
            backsOff = ending == Ending.ERROR || ending == Ending.REQUEUE;
            // A key in backoff comes back anyway, and a sooner timer would keep a failing server busy.
            if (!backsOff) {
                held.ifPresent(left -> queue.addAfter(key, left));
            }
            return attempt;
        } finally {
            wakeups.release(key, backsOff);
            MDC.remove("controller");
            MDC.remove("key");
        }
    }
}
