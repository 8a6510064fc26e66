package io.windlass.resource;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConditionsTest {
    private static final Instant EARLY = Instant.parse("2026-01-01T00:00:00Z");
    private static final Instant LATE = EARLY.plusSeconds(60);

    private final List<StatusCondition> waiting =
            Conditions.set(List.of(), StatusCondition.of("Ready", false, "Waiting", "m"), EARLY);

    @Test
    void settingTheSameAgainChangesNothing() {
        assertThat(Conditions.set(waiting, StatusCondition.of("Ready", false, "Waiting", "m"), LATE))
                .isEqualTo(waiting);
    }

    @Test
    void theTransitionTimeMovesOnlyWithTheStatus() {
        assertThat(Conditions.set(waiting, StatusCondition.of("Ready", false, "Other", "m"), LATE))
                .containsExactly(new StatusCondition("Ready", "False", "Other", "m", null, EARLY));
        assertThat(Conditions.set(waiting, StatusCondition.of("Ready", true, "Done", "m"), LATE))
                .containsExactly(new StatusCondition("Ready", "True", "Done", "m", null, LATE));
    }

    @Test
    void othersKeepTheirPlace() {
        List<StatusCondition> both = Conditions.set(waiting, StatusCondition.of("Bound", true, "B", ""), LATE);

        assertThat(Conditions.set(both, StatusCondition.of("Ready", true, "Done", ""), LATE))
                .extracting(StatusCondition::type)
                .containsExactly("Ready", "Bound");
        assertThat(Conditions.remove(both, "Bound")).isEqualTo(waiting);
    }
}
