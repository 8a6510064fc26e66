package io.windlass.benchmarks.report;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.math.Quantiles;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The samples of one benchmark, by measure and by side. */
public final class Report {
    /** The name of our side. Every other is a peer. */
    public static final String OURS = "Windlass";

    private final Map<Measure, ListMultimap<String, Double>> samples = new LinkedHashMap<>();
    private final Set<String> sides = new LinkedHashSet<>(List.of(OURS));

    /** Adds one sample, and shows it at once, since a run can take minutes. */
    public void add(String side, Measure measure, double value) {
        sides.add(side);
        samples.computeIfAbsent(
                        measure,
                        unused -> MultimapBuilder.hashKeys().arrayListValues().build())
                .put(side, value);
        System.err.println(side + ": " + measure.name() + ": " + number(value) + " " + measure.unit());
    }

    /** Returns a Markdown table of each side's median and range, and the ratio of ours to the best peer's. */
    public String table() {
        StringBuilder table = new StringBuilder("| Measure | " + String.join(" | ", sides) + " | Ratio | Aim |\n");
        table.append("|---".repeat(sides.size() + 3)).append("|\n");
        samples.forEach((measure, bySide) -> {
            table.append("| ").append(measure.name()).append(measure.unit().isEmpty() ? "" : ", " + measure.unit());
            sides.forEach(side -> table.append(" | ").append(summary(bySide.get(side))));
            Optional<Double> ratio = ratio(measure);
            String verdict = ratio.map(value -> measure.at(value).isMet() ? ": met" : ": **missed**")
                    .orElse("");
            table.append(" | ")
                    .append(ratio.map(Report::number).orElse(""))
                    .append(" | ")
                    .append(measure.target()
                            .map(aim -> (measure.moreIsBetter() ? "≥ " : "≤ ") + number(aim) + verdict)
                            .orElse(""))
                    .append(" |\n");
        });
        return table.toString();
    }

    /** Returns the ratio of each measure that has a peer. */
    public List<Ratio> ratios() {
        return samples.keySet().stream()
                .flatMap(measure -> ratio(measure).map(measure::at).stream())
                .toList();
    }

    private Optional<Double> ratio(Measure measure) {
        ListMultimap<String, Double> bySide = requireNonNull(samples.get(measure));
        return bySide.keySet().stream()
                .filter(side -> !side.equals(OURS) && bySide.containsKey(OURS))
                .map(side -> median(bySide.get(side)))
                .min(measure.moreIsBetter() ? Comparator.<Double>reverseOrder() : Comparator.<Double>naturalOrder())
                .filter(best -> best > 0)
                .map(best -> median(bySide.get(OURS)) / best);
    }

    private static String summary(List<Double> values) {
        if (values.isEmpty()) {
            return "";
        }
        String range = values.size() == 1
                ? "one run"
                : number(Collections.min(values)) + " to " + number(Collections.max(values));
        return number(median(values)) + " (" + range + ")";
    }

    private static double median(List<Double> values) {
        return Quantiles.median().compute(values);
    }

    static String number(double value) {
        return BigDecimal.valueOf(value)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }
}
