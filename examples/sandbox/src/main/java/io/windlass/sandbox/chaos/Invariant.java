package io.windlass.sandbox.chaos;

import java.util.Optional;

/** A rule that no write may break. It is shown every change, in order, and may remember what it has seen. */
interface Invariant {
    /**
     * Returns how the change breaks the rule, if it does.
     *
     * @param cluster with the change already made
     */
    Optional<String> breach(Change change, Cluster cluster);

    static Optional<String> breachIf(boolean broken, String how) {
        return broken ? Optional.of(how) : Optional.empty();
    }
}
