package io.windlass.virt.metrics;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.windlass.virt.metrics.Samples.Family;
import java.util.List;

/** Repeats the library's queue and client metrics under the names that KubeVirt's alerts and dashboards use. */
final class PrefixedSamples {
    private static final List<String> COUNTERS = List.of("rest.client.requests", "workqueue.adds", "workqueue.retries");

    private PrefixedSamples() {}

    static void addAll(MeterRegistry meters, Samples samples) {
        for (String name : COUNTERS) {
            meters.find(name)
                    .counters()
                    .forEach(counter -> samples.add(familyOf(counter, true), tagsOf(counter), counter.count()));
        }
        meters.find("workqueue.depth")
                .gauges()
                .forEach(gauge -> samples.add(familyOf(gauge, false), tagsOf(gauge), gauge.value()));
    }

    private static Family familyOf(Meter meter, boolean counts) {
        String name = meter.getId().getName().replace('.', '_');
        return new Family("kubevirt_" + name, String.valueOf(meter.getId().getDescription()), counts);
    }

    private static Tags tagsOf(Meter meter) {
        return Tags.of(meter.getId().getTags());
    }
}
