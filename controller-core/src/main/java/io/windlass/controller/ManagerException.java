package io.windlass.controller;

import org.jspecify.annotations.Nullable;

/** A manager had to stop. The message is one line that names the controller or the cache, and the cause. */
public final class ManagerException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ManagerException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
