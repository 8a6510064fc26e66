package io.windlass.election;

import org.jspecify.annotations.Nullable;

/** A term ended without the leader's having given it up. */
public final class LeadershipLostException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    LeadershipLostException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
