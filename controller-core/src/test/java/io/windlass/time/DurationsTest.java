package io.windlass.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource({
        "0,0s",
        "90s,1m30s",
        "1.5h,1h30m0s",
        "168h,168h0m0s",
        "1500ms,1.5s",
        ".25s,250ms",
        "1us,1µs",
        "-2m,-2m0s",
        "1h1ns,1h0m0.000000001s"
    })
    void readsAndWritesGosForm(String text, String canonical) {
        assertThat(Durations.format(Durations.parse(text))).isEqualTo(canonical);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-", "15", "1d", "s", "1m 30s", "PT15S", "1s2", "9999999h"})
    void refusesAnythingElse(String text) {
        assertThatThrownBy(() -> Durations.parse(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining('"' + text + '"');
    }

    @Test
    void everyDurationSurvivesItsText() {
        Random random = new Random(1);
        for (int i = 0; i < 3000; i++) {
            Duration duration = Duration.ofNanos(random.nextLong() >> (1 + random.nextInt(63)));

            assertThat(Durations.parse(Durations.format(duration))).isEqualTo(duration);
        }
    }

    @Test
    void backoffStartsSmallAndStaysAtItsCap() {
        assertThat(Backoff.RECONCILE.delay(1, 0)).isEqualTo(Duration.ofMillis(5));
        assertThat(Backoff.RECONCILE.delay(3, 1)).isEqualTo(Duration.ofMillis(25));
        for (int failures : new int[] {20, 65, 2000, Integer.MAX_VALUE}) {
            assertThat(Backoff.RECONCILE.delay(failures, 0)).isEqualTo(Duration.ofSeconds(24));
            assertThat(Backoff.RECONCILE.delay(failures, 1)).isEqualTo(Duration.ofSeconds(30));
        }
    }
}
