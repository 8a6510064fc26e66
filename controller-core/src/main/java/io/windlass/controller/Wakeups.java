package io.windlass.controller;

import static java.util.Objects.requireNonNull;

import io.windlass.cache.Change;
import io.windlass.queue.Priority;
import io.windlass.queue.WorkQueue;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Enqueues keys, and buffers the events for a key while it is being reconciled. If the reconcile fails, the events
 * that its own writes caused are dropped; otherwise a reconcile that writes and then throws would never back off. They
 * are matched only at the end, because a watch event can arrive before the write's reply.
 */
final class Wakeups {
    private final Definition<?> definition;
    private final WorkQueue<ObjectKey> queue;
    private final Map<ObjectKey, Pending> inTurn = new ConcurrentHashMap<>();

    /** An object at a resourceVersion. The version is empty once the object has gone. */
    record Revision(ResourceType type, ObjectKey key, String resourceVersion) {
        static Revision of(ResourceType type, Change change) {
            Metadata metadata = Metadata.of(change.latest());
            return new Revision(type, metadata.key(), change.after() == null ? "" : metadata.resourceVersion());
        }
    }

    /** The writes of one reconcile, and the events for its key that arrived during it. */
    static final class Pending {
        private final Set<Revision> written = ConcurrentHashMap.newKeySet(1);

        // Guarded by the map's lock on the key.
        private final Map<Revision, Priority> causes = new HashMap<>(0);

        void wrote(Revision revision) {
            written.add(revision);
        }
    }

    Wakeups(Definition<?> definition, WorkQueue<ObjectKey> queue) {
        this.definition = definition;
        this.queue = queue;
    }

    void wake(ObjectKey key, Priority priority) {
        queue.add(key, priority);
    }

    void wake(ObjectKey key, Priority priority, Revision cause) {
        Pending held = inTurn.computeIfPresent(key, (unused, pending) -> {
            pending.causes.put(cause, priority);
            return pending;
        });
        if (held == null) {
            enqueue(key, priority, cause);
        }
    }

    Pending hold(ObjectKey key) {
        Pending pending = new Pending();
        inTurn.put(key, pending);
        return pending;
    }

    void release(ObjectKey key, boolean backsOff) {
        Pending pending = requireNonNull(inTurn.remove(key));
        pending.causes.forEach((cause, priority) -> {
            if (!backsOff || !pending.written.contains(cause)) {
                enqueue(key, priority, cause);
            }
        });
    }

    private void enqueue(ObjectKey key, Priority priority, Revision cause) {
        if (definition.batchPeriod().isZero()
                || priority == Priority.BACKGROUND
                || cause.type().equals(definition.kind().resource())) {
            queue.add(key, priority);
        } else {
            queue.addFreshAfter(key, definition.batchPeriod());
        }
    }
}
