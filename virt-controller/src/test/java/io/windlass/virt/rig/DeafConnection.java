package io.windlass.virt.rig;

import io.windlass.client.Request;
import io.windlass.client.Transport;
import io.windlass.client.WatchListener;
import io.windlass.json.JsonObject;
import io.windlass.json.Trim;
import io.windlass.resource.Kind;
import io.windlass.time.Cancellable;
import java.util.List;
import java.util.function.Consumer;

/** A connection whose first watch of one kind stays open and reports nothing. */
final class DeafConnection implements Transport {
    private final Transport connection;
    private final Kind<?> kind;
    private boolean struck;

    DeafConnection(Transport connection, Kind<?> kind) {
        this.connection = connection;
        this.kind = kind;
    }

    @Override
    public Cancellable watch(Request request, Trim trim, WatchListener listener) {
        if (struck || !request.type().equals(kind.resource())) {
            return connection.watch(request, trim, listener);
        }
        struck = true;
        return () -> {};
    }

    @Override
    public JsonObject send(Request request) {
        return connection.send(request);
    }

    @Override
    public JsonObject list(Request request, Trim trim, Consumer<JsonObject> sink) {
        return connection.list(request, trim, sink);
    }

    @Override
    public JsonObject get(List<String> path) {
        return connection.get(path);
    }

    @Override
    public void close() {
        connection.close();
    }
}
