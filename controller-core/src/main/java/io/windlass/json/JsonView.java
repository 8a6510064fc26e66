package io.windlass.json;

import io.windlass.stability.Experimental;

/**
 * A record that wraps one stored object instead of copying fields out of it. Its only component is {@code json}, and
 * the codec reads and writes that as the whole value.
 */
@Experimental
public interface JsonView {
    /** Returns the wrapped object. */
    JsonObject json();
}
