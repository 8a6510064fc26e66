package io.windlass.testkit.gallery;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.internal.Safeguard;
import io.windlass.testkit.simulation.Check;
import io.windlass.testkit.simulation.Simulation;
import org.junit.jupiter.api.Test;

/** A twin that passes must fail once the library gives up one of its guarantees. */
class SafeguardTest {
    private static String ruleBrokenWithout(Safeguard safeguard) {
        Exhibit exhibit = new RandomChildName();
        return Simulation.of(scenario -> {
                    scenario.cluster().register(Task.KIND);
                    exhibit.describe(
                            scenario.controllers(exhibit::mended).settings(builder -> builder.without(safeguard)));
                })
                .search(1_000)
                .orElseThrow()
                .rule();
    }

    @Test
    void withoutGuarantee2AReplicaDoesNotSeeItsOwnWrites() {
        assertThat(ruleBrokenWithout(Safeguard.OWN_WRITES)).isEqualTo(Check.CACHES_ARE_TRUE.rule());
    }

    @Test
    void withoutGuarantee3AChildIsDoubled() {
        assertThat(ruleBrokenWithout(Safeguard.DERIVED_NAMES)).isEqualTo(Check.NO_CHILD_DOUBLED.rule());
    }

    @Test
    void withoutGuarantee5ADeposedLeaderWrites() {
        assertThat(ruleBrokenWithout(Safeguard.FENCE)).isEqualTo(Check.ONLY_THE_LEADER_WRITES.rule());
    }
}
