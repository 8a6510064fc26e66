package io.windlass.daemon;

import io.windlass.json.JsonObject;
import io.windlass.stability.Experimental;
import java.util.Optional;

/** Judges requests that the API server sends for validating admission. Called on several threads at once. */
@Experimental
@FunctionalInterface
public interface Webhook {
    /** Returns why the request is denied, or nothing to allow it. If it throws, the request is denied. */
    Optional<String> objection(Review review);

    /**
     * One request to change an object.
     *
     * @param operation {@code CREATE}, {@code UPDATE}, {@code DELETE} or {@code CONNECT}
     * @param object the new state; empty for a deletion
     * @param oldObject the stored state; empty for a creation
     * @param request the whole {@code AdmissionRequest}, for the user, the subresource and the rest
     */
    record Review(String operation, JsonObject object, JsonObject oldObject, JsonObject request) {}
}
