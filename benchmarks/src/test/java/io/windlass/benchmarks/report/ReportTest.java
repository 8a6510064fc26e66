package io.windlass.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.json.Codec;
import io.windlass.json.Json;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportTest {
    private final Report report = new Report();

    private void add(String side, Measure measure, double... values) {
        Arrays.stream(values).forEach(value -> report.add(side, measure, value));
    }

    @Test
    void aCostIsComparedWithTheCheapestPeersMedian() {
        Measure cpu = Measure.cost("CPU", "s", 0.5);
        add(Report.OURS, cpu, 6, 100, 5);
        add("A", cpu, 20);
        add("B", cpu, 10, 10, 9);

        assertThat(report.table())
                .endsWith("| CPU, s | 6 (5 to 100) | 20 (one run) | 10 (9 to 10) | 0.6 | ≤ 0.5: **missed** |\n");
        assertThat(Plot.of(report.ratios())).contains(">CPU<", ">0.6<");
    }

    @Test
    void aRateIsComparedWithTheFastestPeer() {
        Measure speed = Measure.rate("Speed", "", 2);
        add(Report.OURS, speed, 9);
        add("A", speed, 1);
        add("B", speed, 3);

        assertThat(report.table()).endsWith("| 3 | ≥ 2: met |\n");
        assertThat(Plot.of(report.ratios())).contains(">Speed (more is better)<");
    }

    @Test
    void thePlotMakesRoomForItsLongestLabel() {
        String name = "n".repeat(100);

        assertThat(Plot.of(List.of(new Ratio("CPU", 1, null, false), new Ratio(name, 1, null, false))))
                .contains("<text x='692' y='62' text-anchor='end'>" + name);
    }

    @Test
    void savedRatiosReadBackTheSame() {
        for (Measure measure : List.of(Measure.cost("CPU", "s", 0.5), Measure.cost("Time", "s"))) {
            add(Report.OURS, measure, 1);
            add("A", measure, 3);
        }

        Json saved = Json.parse(Codec.encode(report.ratios()).toString());

        assertThat(Codec.decode(saved, Ratio[].class))
                .containsExactly(new Ratio("CPU", 1.0 / 3, 0.5, false), new Ratio("Time", 1.0 / 3, null, false));
    }

    @Test
    void withoutAPeerThereIsNoVerdict() {
        add(Report.OURS, Measure.cost("CPU", "s", 0.5), 1);

        assertThat(report.table()).endsWith("| CPU, s | 1 (one run) |  | ≤ 0.5 |\n");
    }
}
