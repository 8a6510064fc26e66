package io.windlass.adapters;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kubernetes.client.common.KubernetesObject;
import io.kubernetes.client.extended.controller.reconciler.Reconciler;
import io.kubernetes.client.extended.controller.reconciler.Request;
import io.kubernetes.client.extended.workqueue.RateLimitingQueue;
import io.kubernetes.client.informer.SharedIndexInformer;
import io.windlass.controller.Controller;
import io.windlass.controller.ControllerBuilder;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.queue.WorkQueue;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;
import io.windlass.time.Backoff;
import io.windlass.time.Scheduler;

/** Joins Windlass's queue, informers and manager to code that was written for client-java-extended. */
public final class ClientJava {
    private ClientJava() {}

    /** Returns a queue for client-java's controllers, in which namespaces take turns and no delayed key is lost. */
    public static RateLimitingQueue<Request> queue(Scheduler scheduler) {
        return queue(new WorkQueue<Request>(
                scheduler, request -> requireNonNullElse(request.getNamespace(), ""), Backoff.RECONCILE, () -> {}));
    }

    /** Returns this queue behind client-java's interface. Once it is shut down, it hands out no more keys. */
    public static <K> RateLimitingQueue<K> queue(WorkQueue<K> queue) {
        return new QueueView<>(queue);
    }

    /**
     * Returns a view of a manager's cache, for client-java's listers and event handlers. Ask for it before the manager
     * starts. The manager starts and ends the cache; {@code stop} only silences the view's handlers.
     *
     * <p>Each read decodes a copy of its own, and the indexer refuses changes.
     */
    public static <T extends KubernetesObject> SharedIndexInformer<T> informer(Manager manager, Kind<T> kind) {
        return new InformerView<>(manager.informer(kind), kind, manager.scheduler(), () -> {}, () -> {});
    }

    /**
     * Runs a client-java reconciler as the controller that is being declared. As there, it is also called for objects
     * that are being deleted or are gone. What it writes through its own client is neither fenced nor shown early in
     * the caches.
     */
    @CanIgnoreReturnValue
    public static <T> Controller reconcile(ControllerBuilder<T> controller, Reconciler reconciler) {
        return controller
                .whenDeleting((object, context) -> call(reconciler, context.key()))
                .whenGone((key, context) -> call(reconciler, key))
                .reconcile((object, context) -> call(reconciler, context.key()));
    }

    private static Result call(Reconciler reconciler, ObjectKey key) {
        var result = reconciler.reconcile(
                key.namespace().isEmpty() ? new Request(key.name()) : new Request(key.namespace(), key.name()));
        checkState(
                result != null, "%s returned no result", reconciler.getClass().getName());
        if (!result.isRequeue()) {
            return Result.done();
        }
        return result.getRequeueAfter() == null ? Result.retry() : Result.after(result.getRequeueAfter());
    }
}
