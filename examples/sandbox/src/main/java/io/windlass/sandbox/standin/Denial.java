package io.windlass.sandbox.standin;

import io.windlass.json.JsonObject;

/** A request that the real component would turn down. */
final class Denial extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int code;

    Denial(int code, String reason) {
        super(reason);
        this.code = code;
    }

    static void unless(boolean acceptable, int code, String reason) {
        if (!acceptable) {
            throw new Denial(code, reason);
        }
    }

    int code() {
        return code;
    }

    String reason() {
        return "stand-in: " + getMessage();
    }

    JsonObject status() {
        return Trees.strings("apiVersion", "v1", "kind", "Status", "status", "Failure", "message", reason())
                .with("code", code);
    }
}
