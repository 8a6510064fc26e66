package io.windlass.election;

import io.windlass.client.ApiException;
import io.windlass.client.RefusedException.Reason;
import io.windlass.client.WatchEvent;
import io.windlass.client.WatchListener;
import io.windlass.time.Cancellable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells a standby at once that the lock has changed. It is only a shortcut: polling goes on beside it. */
final class LockWatch {
    private static final Logger LOG = LoggerFactory.getLogger(Elector.class);

    private final Lock lock;
    private final Runnable changed;
    private boolean allowed;
    private @Nullable Stream current;

    LockWatch(Lock lock, boolean allowed, Runnable changed) {
        this.lock = lock;
        this.allowed = allowed;
        this.changed = changed;
    }

    synchronized void keepOpen() {
        if (allowed && current == null) {
            current = new Stream();
            current.handle = lock.watch(current);
        }
    }

    synchronized void close() {
        if (current != null) {
            current.handle.cancel();
            current = null;
        }
    }

    private synchronized void ended(Stream stream, @Nullable ApiException failure) {
        if (stream.equals(current)) {
            current = null;
        }
        if (failure != null && failure.is(Reason.FORBIDDEN)) {
            allowed = false;
            LOG.info("This account may not watch {}, so a hand-over takes up to one retry period", lock);
        }
    }

    private final class Stream implements WatchListener {
        Cancellable handle = Cancellable.NONE;

        @Override
        public void event(WatchEvent event) {
            if (event.type() != WatchEvent.Type.BOOKMARK) {
                changed.run();
            }
        }

        @Override
        public void closed(@Nullable ApiException failure) {
            ended(this, failure);
        }
    }
}
