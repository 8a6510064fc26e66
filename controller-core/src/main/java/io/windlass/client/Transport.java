package io.windlass.client;

import io.windlass.json.JsonObject;
import io.windlass.json.Trim;
import io.windlass.stability.Experimental;
import io.windlass.time.Cancellable;
import java.util.List;
import java.util.function.Consumer;

/**
 * Carries requests to an API server, real or fake. Safe for any thread.
 *
 * <p>Every object that it returns has its {@code apiVersion} and {@code kind}, and lacks {@code managedFields}.
 * Failures are {@link ApiException}s. It never repeats a write whose outcome is unknown.
 */
@Experimental
public interface Transport extends AutoCloseable {
    /** Sends anything but a list or a watch, and returns the answer: an object, or a {@code Status} of success. */
    JsonObject send(Request request);

    /** Reads one page, passing each object to {@code sink} as it is decoded. Returns the list's own metadata. */
    JsonObject list(Request request, Trim trim, Consumer<JsonObject> sink);

    /** Starts a watch and returns at once. The listener is never called inside this call. */
    Cancellable watch(Request request, Trim trim, WatchListener listener);

    /** Reads a path that is not a resource, such as {@code /version} or {@code /apis/apps/v1}. */
    JsonObject get(List<String> path);

    /** Ends all calls and threads. */
    @Override
    void close();
}
