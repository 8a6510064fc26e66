package io.windlass.virt.rig;

import io.windlass.client.ApiException;
import io.windlass.client.Request;
import io.windlass.client.Transport;
import io.windlass.client.WatchEvent;
import io.windlass.client.WatchListener;
import io.windlass.json.JsonObject;
import io.windlass.json.Trim;
import io.windlass.resource.Kind;
import io.windlass.time.Cancellable;
import io.windlass.time.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A transport on which the watches of one kind misbehave.
 *
 * @param fault gives the listener that the server is to tell, or nothing if the watch is never to reach the server
 */
public record BadWatches(Transport transport, Kind<?> kind, Function<WatchListener, Optional<WatchListener>> fault)
        implements Transport {

    /** The first watch stays open and reports nothing. */
    public static Transport deafAtFirst(Transport transport, Kind<?> kind) {
        AtomicBoolean struck = new AtomicBoolean();
        return new BadWatches(
                transport, kind, listener -> struck.getAndSet(true) ? Optional.of(listener) : Optional.empty());
    }

    /** Every event arrives late. */
    public static Transport lagging(Transport transport, Kind<?> kind, Scheduler scheduler, Duration lag) {
        return new BadWatches(transport, kind, listener -> Optional.of(new Late(listener, scheduler, lag)));
    }

    private record Late(WatchListener listener, Scheduler scheduler, Duration lag) implements WatchListener {
        @Override
        public void opened() {
            listener.opened();
        }

        @Override
        public void event(WatchEvent event) {
            scheduler.schedule(lag, () -> listener.event(event));
        }

        @Override
        public void closed(ApiException failure) {
            scheduler.schedule(lag, () -> listener.closed(failure));
        }
    }

    @Override
    public Cancellable watch(Request request, Trim trim, WatchListener listener) {
        return (request.type().equals(kind.resource()) ? fault.apply(listener) : Optional.of(listener))
                .map(told -> transport.watch(request, trim, told))
                .orElse(Cancellable.NONE);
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
