package io.windlass.daemon.logging;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.Logger;
import org.slf4j.helpers.BasicMDCAdapter;

class LogsTest {
    private final BasicMDCAdapter context = new BasicMDCAdapter();
    private final List<String> lines = new ArrayList<>();
    private final Logs logs = new Logs(context, lines::add);
    private final Logger log = logs.getLogger("io.windlass.Sample");

    @Test
    void aUsersTextCannotForgeALine() {
        context.put("key", "a\rb");
        log.warn("saw {}", "x\nERROR forged\u001b[2J");

        assertThat(lines.get(0))
                .hasLineCount(1)
                .endsWith("Z WARN Sample: saw x\\nERROR forged\\u001b[2J key=a\\u000db\n");
    }

    @Test
    void aJsonLineHoldsTheContextAndTheStackTrace() {
        logs.configure(2, Logs.Format.JSON);
        context.put("key", "ns/name");
        log.error("failed \"{}\"", "here", new IllegalStateException("because"));

        JsonObject line = JsonObject.parse(lines.get(0));
        assertThat(lines.get(0)).hasLineCount(1);
        assertThat(List.of(line.string("level"), line.string("msg"), line.string("key")))
                .containsExactly("error", "failed \"here\"", "ns/name");
        assertThat(line.string("stacktrace")).contains("because");
    }

    @ParameterizedTest
    @CsvSource({"0, 1", "3, 1", "4, 2", "6, 3"})
    void verbosityOpensTheLevels(int verbosity, int shown) {
        logs.configure(verbosity, Logs.Format.TEXT);
        log.info("a");
        log.debug("b");
        log.trace("c");

        assertThat(lines).hasSize(shown);
    }
}
