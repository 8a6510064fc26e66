package io.windlass.testkit.fake;

import io.windlass.client.Request;
import io.windlass.client.Verb;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;
import java.util.Optional;

/**
 * A write that the fake cluster accepted.
 *
 * @param writer whose connection it came over; see {@link FakeCluster#connect}
 * @param before the stored object before the write, if there was one
 * @param after the stored object after it, if there is one
 */
public record Write(String writer, Request request, Optional<JsonObject> before, Optional<JsonObject> after) {
    /** Returns what was asked for. */
    public Verb verb() {
        return request.verb();
    }

    /** Returns the object's key. */
    public ObjectKey key() {
        return after.or(() -> before).map(ObjectKey::of).orElse(request.key());
    }

    /** Returns whether the object is of this kind, in any version. */
    public boolean is(Kind<?> kind) {
        return request.type().plural().equals(kind.resource().plural())
                && request.type().group().equals(kind.resource().group());
    }

    /** Returns whether the write changed what is stored. */
    public boolean changed() {
        return !before.equals(after);
    }

    /** Returns the object before the write, if it is of this kind and existed. */
    public <T> Optional<T> before(Kind<T> kind) {
        return before.filter(object -> is(kind)).map(kind::decode);
    }

    /** Returns the object after the write, if it is of this kind and exists. */
    public <T> Optional<T> after(Kind<T> kind) {
        return after.filter(object -> is(kind)).map(kind::decode);
    }

    /** Returns a line such as {@code create pods default/web} or {@code patch pods/status default/web}. */
    @Override
    public String toString() {
        String subresource = request.subresource().isEmpty() ? "" : "/" + request.subresource();
        return (verb() == Verb.APPLY ? "apply" : verb().right()) + " "
                + request.type().plural() + subresource + " " + key();
    }
}
