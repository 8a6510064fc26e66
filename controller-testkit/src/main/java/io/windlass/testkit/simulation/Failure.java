package io.windlass.testkit.simulation;

import java.util.List;

/**
 * A run that broke a rule, shrunk to the faults and steps that it takes.
 *
 * @param rule a {@link Check#rule}, or the name that the scenario gave
 * @param timeline one line for each step, fault and write
 */
public record Failure(long seed, String rule, String detail, List<String> timeline) {
    /** Returns the report that a failing test prints. */
    @Override
    public String toString() {
        return "Seed " + seed + " breaks \"" + rule + "\"" + (detail.isEmpty() ? "" : ": " + detail) + "\n\n"
                + String.join("\n", timeline);
    }
}
