package io.windlass.testkit.fake;

import io.windlass.client.ApiException;
import io.windlass.client.Request;
import io.windlass.client.Transport;
import io.windlass.client.WatchEvent;
import io.windlass.client.WatchListener;
import io.windlass.json.JsonObject;
import io.windlass.json.Trim;
import io.windlass.resource.ResourceType;
import io.windlass.time.Cancellable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A transport whose watch events wait until the test lets them through. */
final class HeldWatches implements Transport {
    private final Transport transport;
    private final List<Signal> held = new ArrayList<>();

    /** {@code isChange} is false for a bookmark or the end of a watch, which wait only behind a change. */
    private record Signal(Request watch, WatchListener listener, boolean isChange, Runnable call) {}

    HeldWatches(Transport transport) {
        this.transport = transport;
    }

    /** Delivers the oldest change of a kind that passes the test, and returns whether there was one. */
    boolean deliverNext(Predicate<ResourceType> kinds) {
        Optional<Signal> next = held.stream()
                .filter(signal -> kinds.test(signal.watch().type()))
                .findFirst();
        next.ifPresent(signal -> {
            held.remove(signal);
            signal.call().run();
        });
        return next.isPresent() && (next.get().isChange() || deliverNext(kinds));
    }

    @Override
    public Cancellable watch(Request request, Trim trim, WatchListener listener) {
        Cancellable watch = transport.watch(request, trim, new WatchListener() {
            @Override
            public void opened() {
                listener.opened();
            }

            @Override
            public void event(WatchEvent event) {
                boolean isChange = event.type() != WatchEvent.Type.BOOKMARK;
                hold(new Signal(request, listener, isChange, () -> listener.event(event)));
            }

            @Override
            public void closed(@Nullable ApiException failure) {
                hold(new Signal(request, listener, false, () -> listener.closed(failure)));
            }
        });
        return () -> {
            watch.cancel();
            held.removeIf(signal -> signal.listener().equals(listener));
        };
    }

    private void hold(Signal signal) {
        if (signal.isChange()
                || held.stream().anyMatch(other -> other.listener().equals(signal.listener()))) {
            held.add(signal);
        } else {
            signal.call().run();
        }
    }

    @Override
    public JsonObject send(Request request) {
        return transport.send(request);
    }

    @Override
    public JsonObject list(Request request, Trim trim, Consumer<JsonObject> sink) {
        return transport.list(request, trim, sink);
    }

    @Override
    public JsonObject get(List<String> path) {
        return transport.get(path);
    }

    @Override
    public void close() {
        transport.close();
    }
}
