package io.windlass.sandbox.chaos;

/** Something that the run must report, and that its thread cannot go on after. */
final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Violation(String what) {
        super(what);
    }
}
