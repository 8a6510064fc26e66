package io.windlass.sandbox.chaos;

import static io.windlass.sandbox.chaos.Invariant.breachIf;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * The footprints of one process over time. Work under way lifts single samples, cut watches lower the count of threads
 * for a moment, and a leak lifts them all. So it compares the lower quartile of the last quarter with that of the
 * second. The first quarter is the warm-up.
 */
final class Trend {
    static final int FEWEST_SAMPLES = 12;

    /** The decoder's tables of shared parts have a fixed size, but at this rate of churn take many minutes to fill. */
    private static final long HEAP_ALLOWANCE = 2 << 20;

    private static final long THREAD_ALLOWANCE = 8;

    private final String process;
    private final List<Footprint> samples = new ArrayList<>();

    Trend(String process) {
        this.process = process;
    }

    void add(Footprint sample) {
        samples.add(sample);
    }

    boolean canBeJudged() {
        return samples.size() >= FEWEST_SAMPLES;
    }

    Optional<String> breach() {
        if (!canBeJudged()) {
            return Optional.empty();
        }
        long heap = growth(Footprint::heapBytes);
        long threads = growth(Footprint::threads);
        return breachIf(heap > HEAP_ALLOWANCE, "the heap of " + process + " has grown by " + mebibytes(heap) + " MiB")
                .or(() -> breachIf(threads > THREAD_ALLOWANCE, process + " has gained " + threads + " threads"));
    }

    private long growth(ToLongFunction<Footprint> figure) {
        int quarter = samples.size() / 4;
        return lowerQuartile(figure, samples.subList(samples.size() - quarter, samples.size()))
                - lowerQuartile(figure, samples.subList(quarter, 2 * quarter));
    }

    private static long lowerQuartile(ToLongFunction<Footprint> figure, List<Footprint> part) {
        return part.stream().mapToLong(figure).sorted().toArray()[part.size() / 4];
    }

    private static String mebibytes(long bytes) {
        return String.format(Locale.ROOT, "%.1f", bytes / (double) (1 << 20));
    }

    @Override
    public String toString() {
        return process + "\n    heap, MiB  "
                + samples.stream().map(sample -> mebibytes(sample.heapBytes())).collect(joining(" "))
                + "\n    threads    "
                + samples.stream().map(sample -> "" + sample.threads()).collect(joining(" "));
    }
}
