package io.windlass.controller;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.micrometer.core.instrument.MeterRegistry;
import io.windlass.admission.Webhooks;
import io.windlass.cache.CacheOptions;
import io.windlass.cache.Informer;
import io.windlass.client.Client;
import io.windlass.client.Fence;
import io.windlass.client.Transport;
import io.windlass.connect.Connection;
import io.windlass.connect.ConnectionException;
import io.windlass.health.Health;
import io.windlass.internal.EventRecorder;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.rights.Rights;
import io.windlass.stability.Experimental;
import io.windlass.stability.Internal;
import io.windlass.time.Cancellable;
import io.windlass.time.Durations;
import io.windlass.time.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs controllers over shared caches. Declare them, then call {@link #run} or {@link #start}.
 *
 * <pre>{@code
 * try (var manager = Manager.connect()) {
 *     manager.controller(Website.KIND).owns(Kinds.DEPLOYMENT).reconcile((site, context) -> {
 *         context.apply(Kinds.DEPLOYMENT, deploymentFor(site));
 *         return Result.done();
 *     });
 *     manager.run();
 * }
 * }</pre>
 *
 * <p>A controller runs while this process leads and every cache that it reads holds a whole list. The manager never
 * exits the JVM, and {@link #close} leaves no thread behind. Safe for any thread.
 */
public final class Manager implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Manager.class);
    /** How long a stop waits for queued events. It is short, because the lock is released only afterwards. */
    private static final Duration EVENT_FLUSH_TIMEOUT = Duration.ofMillis(300);

    private final ManagerBuilder.Settings settings;
    private final Services services;
    private final List<Controller> controllers = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
    private volatile boolean logsFailure = true;
    private final AtomicInteger indexesNamed = new AtomicInteger();
    private final AtomicBoolean stopping = new AtomicBoolean();
    private final Webhooks webhooks = new Webhooks();
    private final List<Rights> declaredRights = new CopyOnWriteArrayList<>();
    private volatile @Nullable Supervisor supervisor;

    Manager(ManagerBuilder.Settings settings, Transport transport, Scheduler scheduler) {
        this.settings = settings;
        Informers informers = new Informers(Client.over(transport), scheduler, settings.meters(), settings.caches());
        Client fenced = Client.over(transport).fencedBy(this::isLeading);
        this.services = new Services(
                transport,
                scheduler,
                new EventRecorder(fenced, scheduler, settings.meters()),
                settings.meters(),
                settings.observations(),
                settings.backoff(),
                settings.reconcileTimeout(),
                informers,
                settings.switchedOff());
    }

    /**
     * Returns a manager for the cluster that kubectl would use, with no leader election.
     *
     * @throws ConnectionException if none is found
     */
    public static Manager connect() {
        return builder(Connection.find()).build();
    }

    /** Begins to set up a manager for this cluster. */
    public static ManagerBuilder builder(Connection connection) {
        return new ManagerBuilder(
                meters -> connection.withMetersUnlessSet(meters).open(), true);
    }

    /** Begins to set up a manager over a transport, such as a fake cluster's. The caller closes the transport. */
    public static ManagerBuilder builder(Transport transport) {
        return new ManagerBuilder(meters -> transport, false);
    }

    /** Begins to declare a controller for the objects of this kind. */
    public <T> ControllerBuilder<T> controller(Kind<T> kind) {
        return new ControllerBuilder<>(
                kind, settings.workers(), this::register, name -> name + " " + indexesNamed.incrementAndGet());
    }

    /**
     * Changes what the cache of a kind holds, for every controller that reads it. Calls add up.
     *
     * @throws IllegalStateException if a controller that reads the kind has already been declared
     */
    public void configureCache(Kind<?> kind, UnaryOperator<CacheOptions> change) {
        services.informers().configure(kind, change);
    }

    /** Returns the shared cache of a kind. Before the start, one is made if there is none. */
    public synchronized Informer informer(Kind<?> kind) {
        Supervisor current = supervisor;
        checkState(
                current == null || services.informers().byType().containsKey(kind.resource()),
                "the manager has started, and has no cache of %s",
                kind);
        Informer informer = services.informers().obtain(kind);
        if (current != null && !informer.hasStarted()) {
            services.scheduler().execute(() -> current.startLate(informer));
        }
        return informer;
    }

    /** Returns every cache that has been declared so far. */
    public List<Informer> informers() {
        return List.copyOf(services.informers().byType().values());
    }

    /**
     * Returns a reader of every cache that has been declared so far. Standbys keep theirs current too. A
     * {@linkplain ControllerBuilder#lazy lazy} kind reads as empty and as not served until it has been listed.
     */
    public Caches caches() {
        return new Caches(services.informers().byType());
    }

    /**
     * Returns a client for use outside reconciles. Under an election, its writes are refused unless this process leads.
     * They show in the caches only by watch. It lasts as long as the manager, and closing it does nothing.
     */
    public Client client() {
        return Client.over(services.transport())
                .fencedBy(settings.leadership().isPresent() ? this::isLeading : Fence.OPEN);
    }

    /**
     * Returns where webhooks are declared. A daemon, a webhook server, the fake cluster and the simulation serve them.
     */
    @Experimental
    public Webhooks webhooks() {
        return webhooks;
    }

    /** Declares rights for what is done outside reconciles, such as through {@link #client}. */
    @Experimental
    public void needs(Rights rights) {
        declaredRights.add(rights);
    }

    /** Returns the rights that the caches, controllers and election declared so far need. */
    @Experimental
    public Rights rights() {
        List<Rights> all = new ArrayList<>(declaredRights);
        settings.leadership().map(Leadership::rights).ifPresent(all::add);
        for (Informer informer : informers()) {
            all.add(Rights.to(informer.kind(), "get", "list", "watch")
                    .in(informer.options().namespaces()));
            if (informer.followsNamespaces()) {
                all.add(Rights.to(Kinds.NAMESPACE, "get", "list", "watch"));
            }
        }
        controllers.forEach(controller -> all.add(controller.rightsToWrite()));
        return all.stream().reduce(Rights.NONE, Rights::plus);
    }

    /** Returns the manager's clock and threads. */
    public Scheduler scheduler() {
        return services.scheduler();
    }

    /** Returns the registry that the manager's meters are in. */
    public MeterRegistry meters() {
        return services.meters();
    }

    /** Returns the controllers, in the order of their declaration. */
    public List<Controller> controllers() {
        return List.copyOf(controllers);
    }

    /** Returns whether this process may write now. */
    public boolean isLeading() {
        Supervisor current = supervisor;
        return current != null && current.isLeading();
    }

    /** Returns how the caches and controllers are doing. */
    public Health health() {
        return new Health(
                isLeading(),
                services.informers().wanted().stream().map(Informer::health).toList(),
                controllers.stream().map(Controller::health).toList(),
                Stream.concat(
                                Stream.ofNullable(failure.get()).map(cause -> String.valueOf(cause.getMessage())),
                                controllers.stream().flatMap(controller -> controller.hungReconciles().stream()))
                        .toList());
    }

    /** Starts the caches and the campaign for leadership, and returns at once. */
    public void start() {
        begin(true);
    }

    /** Does what {@link #start} does, but keys only queue up: a test runs them with {@link Controller#reconcileNow}. */
    @Internal
    public void startWithoutWorkers() {
        begin(false);
    }

    /**
     * Starts, and blocks until the manager has stopped. An interrupt stops it, and is kept.
     *
     * @throws ManagerException if a controller could not start or died. The lock has been released
     * @throws RuntimeException whatever else the leadership failed with, such as a lost term
     */
    public void run() {
        start();
        try {
            stopped.get();
        } catch (InterruptedException e) {
            services.scheduler().await(stop());
            Thread.currentThread().interrupt();
        } catch (ExecutionException e) {
            throw requireNonNull(failure.get());
        }
    }

    /** Returns what completes when the manager has stopped: exceptionally, if it had to. */
    public CompletableFuture<Void> stopped() {
        return stopped.copy();
    }

    /** Returns what {@link #stopped} does, for a caller that prints the failure itself. The manager then logs none. */
    @Internal
    public CompletableFuture<Void> stoppedWithoutLogging() {
        logsFailure = false;
        return stopped();
    }

    /**
     * Begins a clean stop, and returns at once: no new reconciles, then those under way end, then the lock is handed
     * over. Further calls only return the same outcome.
     *
     * @return as {@link #stopped}
     */
    @CanIgnoreReturnValue
    public synchronized CompletableFuture<Void> stop() {
        if (stopping.compareAndSet(false, true)) {
            Supervisor current = supervisor;
            if (current == null) {
                finish();
            } else {
                current.stop();
                within(
                        settings.drainTimeout(),
                        this::drain,
                        drained -> within(
                                EVENT_FLUSH_TIMEOUT,
                                services.events()::whenFlushed,
                                flushed -> resign(current, drained)));
            }
        }
        return stopped();
    }

    /**
     * Begins a clean stop because going on would do harm, and returns at once. {@link #run} then throws a
     * {@link ManagerException} with this reason. A reconciler may call it.
     */
    public void abort(String reason) {
        fail(new ManagerException(reason, null));
    }

    /** Stops cleanly, waits for that, and ends the threads and connections that the manager made. */
    @Override
    public void close() {
        // A failure has been logged, and is thrown by run().
        services.scheduler().await(stop());
        if (settings.ownsTransport()) {
            services.transport().close();
        }
        if (settings.ownsScheduler()) {
            services.scheduler().close();
        }
    }

    private synchronized <T> Controller register(Definition<T> definition) {
        checkState(supervisor == null, "the manager has started: declare %s before that", definition.name());
        checkArgument(
                controllers.stream().noneMatch(other -> other.name().equals(definition.name())),
                "two controllers are named %s: give one another name",
                definition.name());
        Controller controller = new Controller(
                definition,
                services,
                error -> fail(new ManagerException(definition.name() + " died of " + error, error)));
        controllers.add(controller);
        return controller;
    }

    private synchronized void begin(boolean withWorkers) {
        if (stopping.get()) {
            return;
        }
        checkState(supervisor == null, "the manager has already been started");
        Supervisor started = new Supervisor(services, controllers(), settings.startTimeout(), withWorkers, this::fail);
        supervisor = started;
        settings.leadership().ifPresentOrElse(started::campaign, started::leadAlone);
    }

    private void fail(RuntimeException cause) {
        if (failure.compareAndSet(null, cause)) {
            if (logsFailure) {
                LOG.error("The manager stops: {}", cause.getMessage(), cause.getCause());
            }
            // Not inline: the caller may hold a lock that stopping needs.
            services.scheduler().execute(this::stop);
        }
    }

    private void drain(Runnable drained) {
        AtomicInteger busy = new AtomicInteger(controllers.size() + 1);
        Runnable one = () -> {
            if (busy.decrementAndGet() == 0) {
                drained.run();
            }
        };
        controllers.forEach(controller -> controller.close(one));
        one.run();
    }

    /** Begins a step, and goes on once: with true when the step calls back, or with false when the time is up. */
    private void within(Duration limit, Consumer<Runnable> step, Consumer<Boolean> next) {
        AtomicBoolean over = new AtomicBoolean();
        Consumer<Boolean> once = inTime -> {
            if (over.compareAndSet(false, true)) {
                next.accept(inTime);
            }
        };
        Cancellable timer = services.scheduler().schedule(limit, () -> once.accept(false));
        step.accept(() -> {
            timer.cancel();
            once.accept(true);
        });
    }

    private void resign(Supervisor current, boolean drained) {
        if (!drained) {
            LOG.warn(
                    "A reconcile is still under way after {}; its writes are refused from now on",
                    Durations.format(settings.drainTimeout()));
        }
        Handover handover = current.handOver(drained);
        CompletableFuture<Void> unused = settings.leadership()
                .map(leadership -> leadership.resign(handover))
                .orElseGet(() -> CompletableFuture.completedFuture(null))
                .whenComplete((released, error) -> finish());
    }

    private void finish() {
        services.informers().byType().values().forEach(Informer::close);
        RuntimeException cause = failure.get();
        if (cause == null) {
            stopped.complete(null);
        } else {
            stopped.completeExceptionally(cause);
        }
    }
}
