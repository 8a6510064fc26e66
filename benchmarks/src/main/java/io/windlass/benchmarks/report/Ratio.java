package io.windlass.benchmarks.report;

import org.jspecify.annotations.Nullable;

/** Our median over the best peer's, for one measure. A benchmark saves these, so that one plot can show several. */
public record Ratio(String name, double value, @Nullable Double aim, boolean moreIsBetter) {
    boolean isMet() {
        return aim == null || (moreIsBetter ? value >= aim : value <= aim);
    }
}
