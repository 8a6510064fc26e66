package io.windlass.controller;

import io.windlass.stability.Internal;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a leader that stopped cleanly tells the next one.
 *
 * @param versions for each kind, the resource version that a cache must reach to hold all that the leader wrote. A kind
 *     that is missing is compared with the server instead
 */
@Internal
public record Handover(Map<String, Long> versions) {
    /** Nothing is known, as after a crash. */
    public static final Handover NONE = new Handover(Map.of());

    /** Copies the map. */
    public Handover {
        versions = Collections.unmodifiableMap(new TreeMap<>(versions));
    }
}
