package io.windlass.testkit.simulation;

import io.windlass.client.ApiException;
import java.util.Optional;
import java.util.stream.Stream;

/** A rule that a run broke, and how. */
record Breach(String rule, String detail) {
    Breach(Check check, String detail) {
        this(check.rule(), detail);
    }

    /** Evaluates a rule of the scenario's. Whatever it throws breaks it. */
    static Optional<Breach> of(Scenario.Invariant invariant) {
        try {
            return invariant.holds().getAsBoolean() ? Optional.empty() : Optional.of(new Breach(invariant.rule(), ""));
        } catch (AssertionError | RuntimeException e) {
            return Optional.of(new Breach(invariant.rule(), describe(e)));
        }
    }

    static String describe(Throwable thrown) {
        return thrown instanceof AssertionError || thrown instanceof ApiException
                ? String.valueOf(thrown.getMessage()).strip()
                : thrown
                        + Stream.of(thrown.getStackTrace())
                                .filter(frame -> !frame.getClassName().startsWith("java."))
                                .findFirst()
                                .map(frame -> " at " + frame)
                                .orElse("");
    }
}
