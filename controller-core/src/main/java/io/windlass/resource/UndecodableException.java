package io.windlass.resource;

import io.windlass.json.JsonException;

/** An object exists, but does not fit the Java type that it is read as. */
public final class UndecodableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UndecodableException(ResourceType type, ObjectKey key, JsonException cause) {
        super("cannot read " + type.kind() + " " + key + ": " + cause.getMessage(), cause);
    }
}
