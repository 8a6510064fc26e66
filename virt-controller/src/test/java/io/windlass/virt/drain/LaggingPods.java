package io.windlass.virt.drain;

import io.windlass.client.ApiException;
import io.windlass.client.Request;
import io.windlass.client.Transport;
import io.windlass.client.WatchEvent;
import io.windlass.client.WatchListener;
import io.windlass.json.JsonObject;
import io.windlass.json.Trim;
import io.windlass.resource.Kinds;
import io.windlass.time.Cancellable;
import io.windlass.time.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** A transport on which the events of pod watches arrive late. */
record LaggingPods(Transport transport, Scheduler scheduler, Duration lag) implements Transport {
    @Override
    public Cancellable watch(Request request, Trim trim, WatchListener listener) {
        return transport.watch(
                request, trim, request.type().equals(Kinds.POD.resource()) ? delayed(listener) : listener);
    }

    private WatchListener delayed(WatchListener listener) {
        return new WatchListener() {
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
        };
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
