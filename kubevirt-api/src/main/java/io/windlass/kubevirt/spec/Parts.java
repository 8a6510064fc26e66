package io.windlass.kubevirt.spec;

import io.windlass.json.Codec;
import io.windlass.json.JsonException;
import io.windlass.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** What the records' constructors do about a part that the object lacks. */
final class Parts {
    private Parts() {}

    static <T> T orEmpty(@Nullable T part, Class<T> type) {
        return part != null ? part : Codec.decode(JsonObject.EMPTY, type);
    }

    static void require(@Nullable Object part, String name) {
        if (part == null || part.equals("")) {
            throw new JsonException(name + " is required", null);
        }
    }
}
