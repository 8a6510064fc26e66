package io.windlass.testkit.simulation;

import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;

/** A registry that keeps nothing. Every run starts several managers, and nobody reads their meters. */
final class UnusedMeters extends CompositeMeterRegistry {
    UnusedMeters() {
        config().meterFilter(MeterFilter.deny());
    }
}
