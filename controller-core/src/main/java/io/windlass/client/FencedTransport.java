package io.windlass.client;

import io.windlass.json.JsonObject;
import io.windlass.json.Trim;
import io.windlass.stability.Internal;
import io.windlass.time.Cancellable;
import java.util.List;
import java.util.function.Consumer;

/** A view of another transport whose writes pass a fence. Closing it leaves the other open. */
@Internal
public class FencedTransport implements Transport {
    private final Transport transport;
    private final Fence fence;

    /** Creates the view. */
    public FencedTransport(Transport transport, Fence fence) {
        this.transport = transport;
        this.fence = fence;
    }

    @Override
    public JsonObject send(Request request) {
        Request fenced = request.withFence(both(request.fence(), fence));
        // Checked here for transports that do not wait, and again by those that do.
        fenced.checkFence();
        return transport.send(fenced);
    }

    private static Fence both(Fence one, Fence other) {
        if (one.equals(Fence.OPEN) || other.equals(Fence.OPEN)) {
            return one.equals(Fence.OPEN) ? other : one;
        }
        return () -> one.permitsWrites() && other.permitsWrites();
    }

    @Override
    public final JsonObject list(Request request, Trim trim, Consumer<JsonObject> sink) {
        return transport.list(request, trim, sink);
    }

    @Override
    public final Cancellable watch(Request request, Trim trim, WatchListener listener) {
        return transport.watch(request, trim, listener);
    }

    @Override
    public final JsonObject get(List<String> path) {
        return transport.get(path);
    }

    @Override
    public final void close() {}
}
