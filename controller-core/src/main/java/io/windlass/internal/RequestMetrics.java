package io.windlass.internal;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Counts and times the requests to one server. */
public final class RequestMetrics {
    private final MeterRegistry registry;
    private final String host;
    private final Map<String, Meters> byOutcome = new ConcurrentHashMap<>();

    private record Meters(Counter count, Timer duration) {}

    /** Creates the meters on first use. */
    public RequestMetrics(MeterRegistry registry, String host) {
        this.registry = registry;
        this.host = host;
    }

    /** Records one attempt. A code of 0 means that no answer came. */
    public void record(String method, int code, long nanos) {
        Meters meters = byOutcome.computeIfAbsent(
                method + code,
                unused -> new Meters(
                        Counter.builder("rest.client.requests")
                                .description("Requests to the API server")
                                .tags(
                                        "host",
                                        host,
                                        "method",
                                        method,
                                        "code",
                                        code == 0 ? "<error>" : Integer.toString(code))
                                .register(registry),
                        Histograms.timer(
                                registry,
                                "rest.client.request.duration",
                                "Time until the API server answered",
                                Tags.of("host", host, "verb", method))));
        meters.count().increment();
        meters.duration().record(nanos, TimeUnit.NANOSECONDS);
    }
}
