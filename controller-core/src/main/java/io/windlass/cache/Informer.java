package io.windlass.cache;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.client.ApiException;
import io.windlass.client.Client;
import io.windlass.client.Selection;
import io.windlass.health.CacheHealth;
import io.windlass.json.JsonObject;
import io.windlass.json.Trim;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.stability.Internal;
import io.windlass.time.Cancellable;
import io.windlass.time.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A cache of one kind that keeps itself current, through expired versions, silence and the kind's coming and going.
 *
 * <p>A manager makes and shares these, but one also works alone. Safe for any thread.
 */
public final class Informer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Informer.class);

    private final Kind<JsonObject> kind;
    private final CacheOptions options;
    private final Scheduler scheduler;
    private final Store store = new Store();
    private final List<Consumer<Change>> listeners = new CopyOnWriteArrayList<>();
    private final List<Runnable> stateListeners = new CopyOnWriteArrayList<>();

    // Held while the store changes and while listeners hear of it, so they hear in order. Readers do not take it.
    private final Object lock = new Object();
    private final Trim trim;
    private final Lister lister;
    private final Feeds feeds;
    private Cancellable resync = Cancellable.NONE;
    private boolean started;
    private boolean closed;
    private volatile boolean supervised;
    private volatile @Nullable Error death;

    /** Creates an informer that does nothing until it is started. */
    public Informer(Client client, Kind<?> kind, CacheOptions options, Scheduler scheduler) {
        this.kind = kind.raw();
        this.options = options;
        this.scheduler = scheduler;
        this.trim = options.trim();
        this.lister = new Lister(client, this.kind, options.selection(), trim);
        this.feeds = followsNamespaces()
                ? new LabelledFeeds(
                        this,
                        lock,
                        client,
                        scheduler,
                        namespace -> feed(client, options.selection().inNamespace(namespace)))
                : new FixedFeeds(options.selections(kind.resource()).stream()
                        .map(selection -> feed(client, selection))
                        .toList());
    }

    private Feeds.Feed feed(Client client, Selection selection) {
        Lister selected = new Lister(client, kind, selection, trim);
        Timeline timeline = new Timeline(store, selection.namespace(), this::announce);
        return new Feeds.Feed(selection, selected, timeline, new Reflector(this, lock, timeline, selected, scheduler));
    }

    /** Returns the kind that is cached. */
    public Kind<JsonObject> kind() {
        return kind;
    }

    /** Returns the options that it was made with. */
    public CacheOptions options() {
        return options;
    }

    /** Returns what is kept of each object. */
    @Internal
    public Trim trim() {
        return trim;
    }

    /** Returns the cached objects. */
    public Store store() {
        return store;
    }

    /** Returns what the cache holds. It turns {@code SYNCED} only after listeners have heard the whole first list. */
    public CacheHealth.State state() {
        return feeds.state();
    }

    /** Returns whether its namespaces are chosen by label, and so change while it runs. */
    @Internal
    public boolean followsNamespaces() {
        return kind.resource().namespaced() && options.namespaceLabels().isPresent();
    }

    /** Returns the state of one namespace. It differs from {@link #state} only if the informer follows namespaces. */
    @Internal
    public CacheHealth.State stateIn(String namespace) {
        return feeds.stateIn(namespace);
    }

    /** Returns whether an object of this key would be listed and watched now. */
    @Internal
    public boolean covers(ObjectKey key) {
        return feeds.covering(key) != null;
    }

    /** Returns whether the cache has not been shown to be current within its staleness limit. */
    @Internal
    public boolean isStale() {
        return feeds.isStale();
    }

    /** Returns how the cache is doing. */
    public CacheHealth health() {
        return feeds.health();
    }

    /** Returns the {@code Error}, such as running out of memory, that ended the informer for good. */
    @Internal
    public Optional<Error> death() {
        return Optional.ofNullable(death);
    }

    /** Returns the resource version that the watch has reached; empty before the first list. */
    @Internal
    public String watchedVersion() {
        synchronized (lock) {
            return feeds.watchedVersion();
        }
    }

    /**
     * Tells the listener of each object that is cached, and then of every change, after the store shows it. It is
     * called in order, one change at a time, and holds up the cache, so it must not block. What it throws is logged.
     */
    @CanIgnoreReturnValue
    public Cancellable onChange(Consumer<Change> listener) {
        synchronized (lock) {
            store.list().forEach(object -> tell(listener, new Change(null, object, Change.Cause.FIRST_LIST)));
            listeners.add(listener);
        }
        return () -> listeners.remove(listener);
    }

    /** Runs the task on the scheduler whenever {@link #state} or {@link #death} has changed. */
    public void onStateChange(Runnable task) {
        stateListeners.add(task);
    }

    /** Begins to list and watch, and returns at once. A second call does nothing. */
    public void start() {
        synchronized (lock) {
            if (!started && !closed) {
                started = true;
                feeds.start();
                scheduleResync();
            }
        }
    }

    /** Returns whether it has been started. */
    @Internal
    public boolean hasStarted() {
        synchronized (lock) {
            return started;
        }
    }

    /** Starts for an owner that hears of each change of state, and that reports a refusal itself. */
    @Internal
    public void startSupervised(Runnable onStateChange) {
        supervised = true;
        onStateChange(onStateChange);
        start();
    }

    /** Shows a whole object that the server has just returned, unless the cache already knows a later state. */
    @Internal
    public void learn(JsonObject whole) {
        Feeds.Feed feed = feeds.covering(ObjectKey.of(whole));
        if (feed == null) {
            return;
        }
        JsonObject shown = feed.lister().shown(whole);
        synchronized (lock) {
            if (feed.reflector().state() == CacheHealth.State.SYNCED) {
                feed.timeline().answered(Metadata.of(whole), shown);
            }
        }
    }

    /** Stops showing an object that the server has just said is gone. Its last state need hold only metadata. */
    @Internal
    public void learnGone(JsonObject last) {
        Metadata metadata = Metadata.of(last);
        Feeds.Feed feed = feeds.covering(metadata.key());
        if (feed == null) {
            return;
        }
        // The watch sends no event for an object outside its selector, so no DELETED event is awaited.
        long version = options.matches(last) ? Versions.of(last) : 0;
        synchronized (lock) {
            feed.timeline().gone(metadata.key(), metadata.uid(), version);
        }
    }

    /**
     * Asks the server for one object, shows the answer, and returns it whole.
     *
     * @throws ApiException if there is no answer
     */
    @Internal
    @CanIgnoreReturnValue
    public Optional<JsonObject> refresh(ObjectKey key) {
        // Read before the GET: an object that the watch adds meanwhile must not be removed by its 404.
        JsonObject before = store.get(key);
        Optional<JsonObject> current = lister.one(key);
        if (current.isPresent()) {
            learn(current.get());
        } else if (before != null) {
            learnGone(before);
        }
        return current;
    }

    /** Returns the resourceVersion that the next leader's cache must reach, if one is known. */
    @Internal
    public OptionalLong frontier() {
        synchronized (lock) {
            return feeds.frontier();
        }
    }

    /**
     * Runs the task on the scheduler once the cache has reached another's {@link #frontier}. Given none, it compares
     * the cache with a consistent list of metadata first, and fetches what differs.
     */
    @Internal
    public void whenCurrent(OptionalLong frontier, Runnable task) {
        synchronized (lock) {
            feeds.catchUp(frontier.orElse(0), task);
        }
    }

    /** Ends the watch. The store keeps what it has. */
    @Override
    public void close() {
        synchronized (lock) {
            closed = true;
            feeds.stop();
            resync.cancel();
        }
    }

    private void scheduleResync() {
        if (options.resync().isZero() || closed) {
            return;
        }
        Duration jitter = options.resync().dividedBy(1000).multipliedBy(Math.round(100 * scheduler.random()));
        resync = scheduler.schedule(options.resync().plus(jitter), () -> {
            synchronized (lock) {
                store.list().forEach(object -> announce(new Change(object, object, Change.Cause.RESYNC)));
                scheduleResync();
            }
        });
    }

    private void announce(Change change) {
        listeners.forEach(listener -> tell(listener, change));
    }

    private void tell(Consumer<Change> listener, Change change) {
        try {
            listener.accept(change);
        } catch (OutOfMemoryError fatal) {
            throw fatal;
        } catch (RuntimeException | Error e) {
            LOG.error("A listener failed on {} {}", kind, ObjectKey.of(change.latest()), e);
        }
    }

    void stateChanged() {
        stateListeners.forEach(scheduler::execute);
    }

    void died(Error error) {
        LOG.error("The cache of {} died", kind, error);
        death = error;
        close();
        stateChanged();
    }

    boolean isSupervised() {
        return supervised;
    }
}
