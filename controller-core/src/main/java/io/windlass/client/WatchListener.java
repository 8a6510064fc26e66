package io.windlass.client;

import io.windlass.stability.Experimental;
import org.jspecify.annotations.Nullable;

/** Hears one watch. Its methods are called one at a time, in order, on a thread of the transport. */
@Experimental
public interface WatchListener {
    /** The server accepted the watch. */
    default void opened() {}

    /** The server sent an event. */
    void event(WatchEvent event);

    /**
     * The watch is over; nothing follows. Not called after a cancel.
     *
     * @param failure null if the server ended it in good order
     */
    void closed(@Nullable ApiException failure);
}
