package io.windlass.adapters;

import io.kubernetes.client.extended.workqueue.RateLimitingQueue;
import io.windlass.queue.WorkQueue;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A work queue under client-java's names. */
record QueueView<K>(WorkQueue<K> queue) implements RateLimitingQueue<K> {
    @Override
    public void add(K key) {
        queue.add(key);
    }

    @Override
    public void addAfter(K key, Duration delay) {
        if (delay.isZero() || delay.isNegative()) {
            queue.add(key);
        } else {
            queue.addAfter(key, delay);
        }
    }

    @Override
    public void addRateLimited(K key) {
        queue.retry(key);
    }

    @Override
    public void forget(K key) {
        queue.resetBackoff(key);
    }

    @Override
    public int numRequeues(K key) {
        return queue.placeOf(key).failures();
    }

    @Override
    public int length() {
        return queue.size();
    }

    @Override
    public @Nullable K get() throws InterruptedException {
        return queue.take();
    }

    @Override
    public void done(K key) {
        queue.done(key);
    }

    @Override
    public void shutDown() {
        queue.close();
    }

    @Override
    public boolean isShuttingDown() {
        return queue.isClosed();
    }
}
