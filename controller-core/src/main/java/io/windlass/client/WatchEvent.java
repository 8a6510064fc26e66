package io.windlass.client;

import io.windlass.json.JsonObject;
import io.windlass.stability.Experimental;

/**
 * One event of a watch.
 *
 * @param object for a bookmark, it holds nothing but a resource version
 */
@Experimental
public record WatchEvent(Type type, JsonObject object) {
    /** What happened. An error is no event: it closes the watch. */
    public enum Type {
        /** The object was made, or came to match the selector. */
        ADDED,
        /** The object changed. */
        MODIFIED,
        /** The object went, or stopped matching the selector. */
        DELETED,
        /** Nothing else happened up to this version. */
        BOOKMARK
    }
}
