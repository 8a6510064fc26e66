package io.windlass.controller;

import io.windlass.resource.ObjectKey;
import java.util.Collection;

/** Says which keys care about an object of another kind. */
@FunctionalInterface
public interface Mapper<R> {
    /**
     * Called for both the old and the new state of each change. It holds up the cache, so it may read indexes but must
     * not block or scan. It must have no side effect, since it is not called while the controller is stopped, or has
     * neither an object nor a {@code whenGone} handler.
     */
    Collection<ObjectKey> keysFor(R object, Caches caches);
}
