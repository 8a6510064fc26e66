package io.windlass.internal;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.windlass.health.CacheHealth;
import java.util.function.Supplier;

/** The meters of one cache. */
public final class CacheMetrics {
    private CacheMetrics() {}

    /** Registers gauges that read the cache's health when they are scraped. */
    public static void register(MeterRegistry registry, String kind, Supplier<CacheHealth> health) {
        Gauge.builder(
                        "windlass.cache.staleness.seconds",
                        () -> health.get().staleness().toMillis() / 1e3)
                .description("Time since the server was last heard from about this kind")
                .tag("kind", kind)
                .register(registry);
        Gauge.builder("windlass.cache.objects", () -> health.get().objects())
                .description("Objects in the cache")
                .tag("kind", kind)
                .register(registry);
    }
}
