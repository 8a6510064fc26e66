package io.windlass.virt.metrics;

import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.windlass.resource.Metadata;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The gauges of one scrape. */
final class Samples {
    private final Map<Family, Map<Labels, Double>> values = new LinkedHashMap<>();

    /** A metric's name, and what it means. */
    record Family(String name, String help) {}

    /** Adds a value. Of two with the same labels the later wins, since a duplicate would fail the whole scrape. */
    void add(Family family, Tags tags, double value) {
        Labels.Builder labels = Labels.builder();
        tags.stream()
                .filter(tag -> !tag.getValue().isEmpty())
                .forEach(tag -> labels.label(tag.getKey(), tag.getValue()));
        values.computeIfAbsent(family, unused -> new LinkedHashMap<>()).put(labels.build(), value);
    }

    /** Returns the labels that name an object. */
    static Tags naming(Metadata object) {
        return Tags.of("namespace", object.namespace(), "name", object.name());
    }

    /** Returns the labels that say what a guest is for, from the annotations that templates set. */
    static Tags describing(Metadata guest) {
        return Tags.of(Stream.of("os", "workload", "flavor")
                .map(key ->
                        Tag.of(key, guest.annotation("vm.kubevirt.io/" + key).orElse("")))
                .toList());
    }

    MetricSnapshots snapshots() {
        List<MetricSnapshot> snapshots = new ArrayList<>();
        values.forEach((family, points) -> {
            GaugeSnapshot.Builder gauge =
                    GaugeSnapshot.builder().name(family.name()).help(family.help());
            points.forEach((labels, value) -> gauge.dataPoint(
                    GaugeDataPointSnapshot.builder().labels(labels).value(value).build()));
            snapshots.add(gauge.build());
        });
        return new MetricSnapshots(snapshots);
    }
}
