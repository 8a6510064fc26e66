package io.windlass.testkit.controlplane;

import org.jspecify.annotations.Nullable;

/** A control plane, or a program beside it, could not be installed, started or reached. The message has the remedy. */
public final class ControlPlaneException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ControlPlaneException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
