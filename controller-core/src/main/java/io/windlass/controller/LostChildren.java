package io.windlass.controller;

import io.windlass.cache.Informer;
import io.windlass.client.ApiException;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;
import io.windlass.time.Scheduler;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices an owner that keeps losing the same child.
 *
 * <p>If an owner has been deleted and its watch lags, its reconciler makes the child again, the garbage collector
 * removes it, and so on as fast as the server answers. Asking the server about the owner ends that. It is asked only on
 * a second loss within a minute, so an ordinary deletion costs no request. Safe for any thread.
 */
final class LostChildren {
    private static final int REMEMBERED = 1024;
    private static final Duration REMEMBERED_FOR = Duration.ofMinutes(1);
    private static final Logger LOG = LoggerFactory.getLogger(Controller.class);

    private final Kind<?> kind;
    private final Informer owners;
    private final Scheduler scheduler;
    // Oldest first.
    private final Map<Loss, Long> lostAtNanos = new LinkedHashMap<>();
    private final Set<ObjectKey> doubted = ConcurrentHashMap.newKeySet();

    private record Loss(String ownerUid, ResourceType type, String child) {}

    LostChildren(Kind<?> kind, Informer owners, Scheduler scheduler) {
        this.scheduler = scheduler;
        this.kind = kind;
        this.owners = owners;
    }

    /** Notes that a child has gone. Call it before its owner is woken. */
    synchronized void lost(ResourceType type, Metadata child) {
        child.controller().filter(owner -> owner.is(kind)).ifPresent(owner -> {
            long now = scheduler.nanoTime();
            forgetOld(now);
            Loss loss = new Loss(owner.uid(), type, child.name());
            boolean isRepeat = lostAtNanos.remove(loss) != null;
            lostAtNanos.put(loss, now);
            if (isRepeat) {
                ObjectKey key = ObjectKey.of(kind.resource().namespaced() ? child.namespace() : "", owner.name());
                // An owner that has left the cache may never be woken, and so never be removed from this set.
                if (owners.store().get(key) != null) {
                    doubted.add(key);
                }
            }
        });
    }

    private void forgetOld(long now) {
        Iterator<Long> oldestFirst = lostAtNanos.values().iterator();
        while (oldestFirst.hasNext()
                && (now - oldestFirst.next() > REMEMBERED_FOR.toNanos() || lostAtNanos.size() > REMEMBERED)) {
            oldestFirst.remove();
        }
    }

    /** Brings the key's object up to date in the cache, if there is reason to doubt that it exists. */
    void confirm(ObjectKey key) {
        try {
            if (doubted.remove(key) && owners.store().get(key) != null) {
                owners.refresh(key);
            }
        } catch (ApiException e) {
            LOG.debug("Leaving it to the watch: {}", e.getMessage());
        }
    }
}
