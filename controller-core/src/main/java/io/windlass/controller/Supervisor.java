package io.windlass.controller;

import com.google.common.collect.Iterables;
import io.windlass.cache.Informer;
import io.windlass.client.Fence;
import io.windlass.health.CacheHealth;
import io.windlass.internal.Safeguard;
import io.windlass.time.Cancellable;
import io.windlass.time.Durations;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides, from leadership and the state of the caches, which of a manager's controllers run. */
final class Supervisor implements Leadership.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Manager.class);

    private static final Duration FIRST_ATTEMPT_PATIENCE = Duration.ofSeconds(1);

    /**
     * How long each controller has one worker after a standby takes over. Its first pass finds little to do, so it is
     * bound by the CPU, and with all workers it would crowd out the changes that waited for a leader.
     */
    private static final Duration SLOW_START = Duration.ofMillis(500);

    private final Services services;
    private final List<Controller> controllers;
    private final Duration startTimeout;
    private final boolean withWorkers;
    private final Consumer<RuntimeException> fail;

    /** The caches that may still lack the last leader's writes. */
    private final Set<Informer> behind = new HashSet<>();

    private final Set<Informer> started = new HashSet<>();
    private final Set<Informer> neededToStart = new HashSet<>();

    private volatile @Nullable Fence term;
    private boolean cachesStarted;
    private int terms;
    private boolean startsSlowly;
    private boolean stopping;
    private boolean awaitsRights;

    Supervisor(
            Services services,
            List<Controller> controllers,
            Duration startTimeout,
            boolean withWorkers,
            Consumer<RuntimeException> fail) {
        this.services = services;
        this.controllers = controllers;
        this.startTimeout = startTimeout;
        this.withWorkers = withWorkers;
        this.fail = fail;
    }

    /**
     * A new leader must list after it has won. The caches wait for the first attempt, so that a replica which wins at
     * once lists each kind once and not twice.
     */
    void campaign(Leadership leadership) {
        Cancellable patience = services.scheduler().schedule(FIRST_ATTEMPT_PATIENCE, this::startCaches);
        leadership.campaign(this);
        leadership.afterFirstAttempt(() -> {
            patience.cancel();
            startCaches();
        });
    }

    /** Starts the caches that are wanted now, and each lazy one at its first use. A second call does nothing. */
    private synchronized void startCaches() {
        if (cachesStarted || stopping) {
            return;
        }
        cachesStarted = true;
        neededToStart.addAll(services.informers().wanted());
        start(services.informers().wanted());
        for (Controller controller : controllers) {
            controller.lazyCaches().onFirstUse(lazy -> services.scheduler().execute(() -> start(lazy)));
        }
    }

    /** Starts a lazy cache that is asked for by name. Before the others have started, it starts with them. */
    synchronized void startLate(Informer informer) {
        if (cachesStarted) {
            start(List.of(informer));
        }
    }

    private synchronized void start(List<Informer> informers) {
        for (Informer informer : informers) {
            if (!stopping && started.add(informer)) {
                services.informers().obtain(informer.kind()).startSupervised(() -> cacheChanged(informer));
            }
        }
        update();
    }

    boolean isLeading() {
        Fence current = term;
        return current != null && current.permitsWrites();
    }

    /** Without an election there is no earlier leader to catch up with, so the first list is enough. */
    synchronized void leadAlone() {
        term = Fence.OPEN;
        startCaches();
    }

    @Override
    public synchronized void elected(Fence fence, Handover handover) {
        if (stopping) {
            return;
        }
        controllers.forEach(Controller::stop);
        term = services.keeps(Safeguard.FENCE) ? fence : Fence.OPEN;
        int mine = ++terms;
        startsSlowly = cachesStarted;
        if (startsSlowly) {
            services.scheduler().schedule(SLOW_START, () -> endSlowStart(mine));
        }
        if (services.keeps(Safeguard.CATCH_UP)) {
            // A cache that starts later takes a list that is newer than the last leader's writes.
            for (Informer informer : Iterables.filter(informers(), Informer::hasStarted)) {
                behind.add(informer);
                Long version = handover.versions().get(informer.kind().toString());
                informer.whenCurrent(
                        version == null ? OptionalLong.empty() : OptionalLong.of(version),
                        () -> caughtUp(informer, mine));
            }
        }
        update();
    }

    @Override
    public synchronized void deposed() {
        if (services.keeps(Safeguard.FENCE)) {
            term = null;
            update();
        }
    }

    @Override
    public void failed(RuntimeException cause) {
        if (services.keeps(Safeguard.FENCE)) {
            deposed();
            fail.accept(cause);
        }
    }

    /** Stops intake for good. Reconciles under way may still write. */
    synchronized void stop() {
        stopping = true;
        update();
    }

    /** Ends the term, and returns what the next leader must wait for. Call it once no reconcile is under way. */
    synchronized Handover handOver(boolean drained) {
        Map<String, Long> versions = new HashMap<>();
        if (drained && isLeading() && controllers.stream().noneMatch(Controller::hasUnknownWrites)) {
            for (Informer informer : informers()) {
                if (!behind.contains(informer)) {
                    informer.frontier()
                            .ifPresent(version -> versions.put(informer.kind().toString(), version));
                }
            }
        }
        term = null;
        return new Handover(versions);
    }

    private synchronized void caughtUp(Informer informer, int inTerm) {
        if (inTerm == terms) {
            behind.remove(informer);
            update();
        }
    }

    private synchronized void endSlowStart(int inTerm) {
        if (inTerm == terms) {
            startsSlowly = false;
            controllers.forEach(controller -> controller.limitWorkers(mostWorkers()));
        }
    }

    private int mostWorkers() {
        if (!withWorkers) {
            return 0;
        }
        return startsSlowly ? 1 : Integer.MAX_VALUE;
    }

    private synchronized void cacheChanged(Informer informer) {
        informer.death()
                .ifPresent(error -> fail.accept(new ManagerException(
                        readersOf(informer) + " cannot go on: the cache of " + informer.kind() + " died of " + error,
                        error)));
        if (isRefused(informer) && neededToStart.contains(informer)) {
            awaitRight(informer);
        } else if (isRefused(informer)) {
            // One feature's missing right must not end a process whose other controllers are at work.
            LOG.error("{} waits: {}", readersOf(informer), informer.health().problem());
        }
        controllers.forEach(Controller::cachesChanged);
        update();
    }

    /**
     * Waits out the start timeout after a 403, since the RoleBinding may be on its way. All refused kinds are reported
     * in one error.
     */
    private void awaitRight(Informer refused) {
        if (!awaitsRights) {
            awaitsRights = true;
            LOG.info("Waiting up to {} for the right to read {}", Durations.format(startTimeout), refused.kind());
        }
        services.scheduler().schedule(startTimeout, () -> {
            if (isRefused(refused)) {
                String others = informers().stream()
                        .filter(other -> isRefused(other) && !other.equals(refused))
                        .map(other -> other.kind().toString())
                        .collect(Collectors.joining(", "));
                fail.accept(new ManagerException(
                        readersOf(refused) + " cannot start: "
                                + refused.health().problem()
                                + (others.isEmpty() ? "" : " (also refused: " + others + ")"),
                        null));
            }
        });
    }

    private static boolean isRefused(Informer informer) {
        return informer.state() == CacheHealth.State.REFUSED;
    }

    private void update() {
        Fence current = term;
        for (Controller controller : controllers) {
            boolean mayRun = !stopping
                    && controller.missingKinds().isEmpty()
                    && Collections.disjoint(controller.informers(), behind);
            if (current != null && mayRun) {
                if (!controller.isRunning()) {
                    LOG.info("{} starts", controller.name());
                    // Also compares with this.term, so that handOver() fences a reconcile that outlasts the drain
                    // timeout.
                    controller.start(() -> current.equals(term) && current.permitsWrites(), mostWorkers());
                }
            } else if (controller.isRunning()) {
                LOG.info("{} stops", controller.name());
                controller.stop();
            }
        }
    }

    private String readersOf(Informer informer) {
        String names = controllers.stream()
                .filter(controller -> controller.informers().contains(informer))
                .map(Controller::name)
                .collect(Collectors.joining(", "));
        return names.isEmpty() ? "the manager" : names;
    }

    private Collection<Informer> informers() {
        return services.informers().byType().values();
    }
}
