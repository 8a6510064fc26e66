package io.windlass.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.testkit.manual.FlagTables;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ManualTest {
    @Test
    void theFlagTablesMatchTheHelp() {
        Daemon plain = Daemon.named("plain", "Does nothing.").controller("any", (host, workers) -> {});

        assertThat(FlagTables.differences(Outcome.of(plain, Map.of(), "--help").out(), Path.of("../docs/daemons.md")))
                .isEmpty();
    }
}
