package io.windlass.daemon;

/** A daemon or one of its commands cannot go on. The message alone is shown, and the exit status is 1. */
public final class DaemonException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Creates the exception. The message is one line with the cause and the remedy. */
    public DaemonException(String message) {
        super(message);
    }

    /** Creates the exception. The cause is logged from {@code -v=4} up. */
    public DaemonException(String message, Throwable cause) {
        super(message, cause);
    }
}
