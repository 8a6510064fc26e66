package io.windlass.sandbox.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TrendTest {
    private static final long MIB = 1 << 20;

    private static Trend of(int samples, IntFunction<Footprint> sample) {
        Trend trend = new Trend("the leader");
        IntStream.range(0, samples).mapToObj(sample).forEach(trend::add);
        return trend;
    }

    @Test
    void aWarmUpAndSpikesAreFlat() {
        Trend trend = of(24, i -> new Footprint((20 + Math.min(i, 6) + i % 2 * 9) * MIB, 30 + i % 2 * i));

        assertThat(trend.canBeJudged()).isTrue();
        assertThat(trend.breach()).isEmpty();
    }

    @Test
    void aLeakShowsThroughTheSpikes() {
        assertThat(of(24, i -> new Footprint((20 + i % 2 * 9) * MIB + i * MIB / 4, 30))
                        .breach())
                .contains("the heap of the leader has grown by 3.0 MiB");
        assertThat(of(24, i -> new Footprint(20 * MIB, 30 + i)).breach()).contains("the leader has gained 12 threads");
    }

    @Test
    void oneSampleWithItsWatchesCutNeitherMakesNorHidesALeak() {
        assertThat(of(24, i -> new Footprint(MIB, i == 8 ? 64 : 90)).breach()).isEmpty();
        assertThat(of(24, i -> new Footprint(MIB, i == 20 ? 64 : 90 + i)).breach())
                .contains("the leader has gained 11 threads");
    }

    @Test
    void aShortRunGetsNoVerdict() {
        assertThat(of(Trend.FEWEST_SAMPLES - 1, i -> new Footprint(MIB, 1)).canBeJudged())
                .isFalse();
    }
}
