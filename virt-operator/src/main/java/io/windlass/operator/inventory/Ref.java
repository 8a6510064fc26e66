package io.windlass.operator.inventory;

import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;

/** Names one object of an installation. */
public record Ref(Kind<JsonObject> kind, ObjectKey key) {
    /** Returns the reference to a stored or desired object. */
    public static Ref of(JsonObject object) {
        return new Ref(ManagedKinds.of(object), ObjectKey.of(object));
    }

    @Override
    public String toString() {
        return kind.resource().kind() + " " + key;
    }
}
