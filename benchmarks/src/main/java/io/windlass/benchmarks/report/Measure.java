package io.windlass.benchmarks.report;

import java.util.Optional;

/**
 * One row of a report.
 *
 * @param target the ratio of ours to the best peer's that is aimed at: at most this, or at least this if more is better
 */
public record Measure(String name, String unit, Optional<Double> target, boolean moreIsBetter) {
    /** Returns a cost that should be at most this share of the best peer's. */
    public static Measure cost(String name, String unit, double atMost) {
        return new Measure(name, unit, Optional.of(atMost), false);
    }

    /** Returns a cost that is only reported. */
    public static Measure cost(String name, String unit) {
        return new Measure(name, unit, Optional.empty(), false);
    }

    /** Returns a rate that should be at least this multiple of the best peer's. */
    public static Measure rate(String name, String unit, double atLeast) {
        return new Measure(name, unit, Optional.of(atLeast), true);
    }

    /** Returns this cost with the aim, if it applies. */
    public Measure aimedIf(boolean applies, double atMost) {
        return applies ? cost(name, unit, atMost) : this;
    }

    Ratio at(double value) {
        return new Ratio(name, value, target.orElse(null), moreIsBetter);
    }
}
