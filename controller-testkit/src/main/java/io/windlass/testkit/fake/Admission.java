package io.windlass.testkit.fake;

import io.windlass.client.ApiException;
import io.windlass.client.Request;
import io.windlass.client.Verb;
import io.windlass.json.JsonObject;
import java.util.Optional;

/** Plays an admission webhook, a quota or an authorizer for one kind of a {@link FakeCluster}. */
@FunctionalInterface
public interface Admission {
    /**
     * Returns the object to go on with: {@link Review#object}, or a changed copy. For a deletion it is ignored.
     *
     * @throws ApiException to refuse, such as {@link Review#forbidden}
     */
    JsonObject admit(Review review);

    /**
     * One write that is about to be stored, or tried in a dry run.
     *
     * @param stored the object as it is now; empty for a creation
     * @param object the object as it would be; for a deletion or an eviction, as it is
     */
    record Review(Request request, Optional<JsonObject> stored, JsonObject object) {
        /** Returns whether the write makes the object. */
        public boolean isCreation() {
            return stored.isEmpty();
        }

        /** Returns whether the write deletes the object. */
        public boolean isDeletion() {
            return request.verb() == Verb.DELETE;
        }

        /** Returns a 403, as a quota or a policy gives. */
        public ApiException forbidden(String message) {
            return Refusals.forbidden(request, message);
        }

        /** Returns a 400, as a validating webhook gives. */
        public ApiException denied(String message) {
            return Refusals.badRequest(request, "admission webhook denied the request: " + message);
        }

        /** Returns a failure with any code, such as 429 for an eviction or 500 for a webhook that is down. */
        public ApiException failure(int code, String message) {
            return Refusals.of(request, code, "", message);
        }
    }
}
