package io.windlass.adapters;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.util.concurrent.MoreExecutors;
import io.kubernetes.client.common.KubernetesObject;
import io.kubernetes.client.informer.ResourceEventHandler;
import io.kubernetes.client.informer.SharedIndexInformer;
import io.kubernetes.client.informer.TransformFunc;
import io.kubernetes.client.informer.cache.Indexer;
import io.windlass.cache.Change;
import io.windlass.cache.Informer;
import io.windlass.health.CacheHealth;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;
import io.windlass.time.Cancellable;
import io.windlass.time.Scheduler;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An informer as client-java's. Its handlers may block, so each hears the changes in order on a lane of its own. */
final class InformerView<T extends KubernetesObject> implements SharedIndexInformer<T> {
    private static final Logger LOG = LoggerFactory.getLogger(InformerView.class);

    private final Informer informer;
    private final Scheduler scheduler;
    private final IndexerView<T> indexer;
    private final Runnable start;
    private final Runnable end;
    private final List<Cancellable> subscriptions = new CopyOnWriteArrayList<>();
    private final AtomicInteger unheardOfFirstList = new AtomicInteger();
    private volatile boolean synced;
    private volatile boolean stopped;

    InformerView(Informer informer, Kind<T> kind, Scheduler scheduler, Runnable start, Runnable end) {
        this.informer = informer;
        this.scheduler = scheduler;
        this.indexer = new IndexerView<>(informer.store(), kind);
        this.start = start;
        this.end = end;
    }

    @Override
    public void addEventHandler(ResourceEventHandler<T> handler) {
        addEventHandlerWithResyncPeriod(handler, 0);
    }

    /** The period is in milliseconds, and comes on top of the cache's own. */
    @Override
    public void addEventHandlerWithResyncPeriod(ResourceEventHandler<T> handler, long period) {
        Executor lane = MoreExecutors.newSequentialExecutor(scheduler::execute);
        // What the handler has been told of. A resync from the store could be ahead of the lane, and so out of order.
        Map<ObjectKey, JsonObject> told = new LinkedHashMap<>();
        subscriptions.add(informer.onChange(change -> {
            int firstList = change.cause() == Change.Cause.FIRST_LIST ? 1 : 0;
            unheardOfFirstList.addAndGet(firstList);
            lane.execute(() -> {
                if (period > 0) {
                    told.compute(ObjectKey.of(change.latest()), (key, old) -> change.after());
                }
                tell(handler, change);
                unheardOfFirstList.addAndGet(-firstList);
            });
        }));
        if (period > 0) {
            repeat(
                    Duration.ofMillis(period),
                    lane,
                    () -> told.values()
                            .forEach(object -> tell(handler, new Change(object, object, Change.Cause.RESYNC))));
        }
    }

    private void repeat(Duration period, Executor lane, Runnable task) {
        if (!stopped) {
            scheduler.schedule(
                    period,
                    () -> lane.execute(() -> {
                        task.run();
                        repeat(period, lane, task);
                    }));
        }
    }

    private void tell(ResourceEventHandler<T> handler, Change change) {
        if (stopped) {
            return;
        }
        try {
            Optional<T> before = indexer.decodeIfPossible(change.before());
            if (change.after() == null) {
                JsonObject bare =
                        JsonObject.EMPTY.with("metadata", change.latest().object("metadata"));
                before.or(() -> indexer.decodeIfPossible(bare)).ifPresent(last -> handler.onDelete(last, false));
            } else {
                indexer.decodeIfPossible(change.after())
                        .ifPresent(after -> before.ifPresentOrElse(
                                old -> handler.onUpdate(old, after), () -> handler.onAdd(after)));
            }
        } catch (RuntimeException e) {
            LOG.error("A handler failed on {} {}", informer.kind(), ObjectKey.of(change.latest()), e);
        }
    }

    /** Unlike client-java's, it turns true only when the handlers have heard the whole first list. */
    @Override
    public boolean hasSynced() {
        if (!synced && informer.state() == CacheHealth.State.SYNCED && unheardOfFirstList.get() == 0) {
            synced = true;
        }
        return synced;
    }

    @Override
    public String lastSyncResourceVersion() {
        return informer.watchedVersion();
    }

    @Override
    public void setTransform(TransformFunc transform) {
        checkState(
                informer.store().size() == 0,
                "the informer of %s has started: set its transform before that",
                informer.kind());
        indexer.transformWith(transform);
    }

    @Override
    public void addIndexers(Map<String, Function<T, List<String>>> indexers) {
        indexer.addIndexers(indexers);
    }

    @Override
    public Indexer<T> getIndexer() {
        return indexer;
    }

    @Override
    public void run() {
        start.run();
    }

    @Override
    public void stop() {
        stopped = true;
        subscriptions.forEach(Cancellable::cancel);
        end.run();
    }
}
