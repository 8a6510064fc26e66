package io.windlass.testkit.simulation;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** What all runs of a simulation have in common. */
record Rules(Consumer<Scenario> description, List<Fault> faults, List<Check> checks, Duration quiet) {
    private static final int WINDOWS_OF_PATIENCE = 15;

    static Rules of(Consumer<Scenario> description) {
        return new Rules(description, List.of(Fault.values()), List.of(Check.values()), Duration.ofSeconds(40));
    }

    Rules without(List<Fault> unwanted) {
        return new Rules(description, minus(faults, unwanted), checks, quiet);
    }

    Rules ignoring(List<Check> unwanted) {
        return new Rules(description, faults, minus(checks, unwanted), quiet);
    }

    Rules quietFor(Duration window) {
        return new Rules(description, faults, checks, window);
    }

    /** Returns how long anything may take once faults have stopped. */
    Duration patience() {
        return quiet.multipliedBy(WINDOWS_OF_PATIENCE);
    }

    private static <T> List<T> minus(List<T> all, List<T> unwanted) {
        return all.stream().filter(entry -> !unwanted.contains(entry)).toList();
    }
}
