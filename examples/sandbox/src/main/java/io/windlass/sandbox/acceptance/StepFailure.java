package io.windlass.sandbox.acceptance;

/** The cluster did not do what a step expects. */
final class StepFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    StepFailure(String message) {
        super(message);
    }

    StepFailure(String message, Throwable cause) {
        super(message, cause);
    }

    static void unless(boolean expected, String otherwise) {
        if (!expected) {
            throw new StepFailure(otherwise);
        }
    }
}
