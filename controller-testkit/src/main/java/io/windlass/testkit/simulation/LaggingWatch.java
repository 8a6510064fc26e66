package io.windlass.testkit.simulation;

import io.windlass.client.ApiException;
import io.windlass.client.RefusedException;
import io.windlass.client.Request;
import io.windlass.client.WatchEvent;
import io.windlass.client.WatchListener;
import io.windlass.time.Cancellable;
import io.windlass.time.Durations;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Passes a watch's signals to a simulated process in order, late or not at all as the plan says. */
final class LaggingWatch implements WatchListener, Cancellable {
    private final Link link;
    private final Request request;
    private final WatchListener listener;
    private final Deque<Runnable> waiting = new ArrayDeque<>();
    private Cancellable source = Cancellable.NONE;
    private long heldUntil;

    LaggingWatch(Link link, Request request, WatchListener listener) {
        this.link = link;
        this.request = request;
        this.listener = listener;
    }

    void follow(Cancellable watch) {
        source = watch;
    }

    @Override
    public void opened() {
        pass(listener::opened);
    }

    @Override
    public void event(WatchEvent event) {
        boolean canStrike = event.type() != WatchEvent.Type.BOOKMARK
                && heldUntil <= link.host.nanoTime()
                && !World.isChatter(request);
        Plan.Strike strike = canStrike ? link.strikeWatch(request) : null;
        boolean isGap = strike != null && strike.fault() == Fault.WATCH_GAP;
        if (strike != null) {
            heldUntil = link.host.nanoTime() + strike.length().toNanos();
            link.world.timeline.fault(() -> link.host.name() + " hears nothing of "
                    + request.type().plural() + " for " + Durations.format(strike.length())
                    + (isGap ? ", and then lists them again" : ""));
        }
        if (isGap) {
            source.cancel();
            closed(new RefusedException(request, RefusedException.Reason.EXPIRED, "too old resource version", null));
        } else {
            pass(() -> listener.event(event));
        }
    }

    @Override
    public void closed(@Nullable ApiException failure) {
        pass(() -> listener.closed(failure));
    }

    @Override
    public void cancel() {
        source.cancel();
        waiting.clear();
    }

    /** A task takes the oldest signal and not its own, because a frozen process wakes to its tasks in any order. */
    private void pass(Runnable signal) {
        waiting.add(signal);
        link.host.schedule(Duration.ofNanos(heldUntil - link.host.nanoTime()), () -> {
            Runnable oldest = waiting.poll();
            if (oldest != null) {
                oldest.run();
            }
        });
    }
}
