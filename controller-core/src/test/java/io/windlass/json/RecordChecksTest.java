package io.windlass.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RecordChecksTest {
    record Port(int number) {
        Port {
            if (number == 0) {
                throw new JsonException("number is required", null);
            }
        }
    }

    record Spec(List<Port> ports, Map<String, String> labels, List<Object> free) {}

    private static Spec decode(String json) {
        return Codec.decode(Json.parse(json), Spec.class);
    }

    @Test
    void aConstructorsRefusalGainsThePath() {
        assertThatThrownBy(() -> decode("{\"ports\":[{\"number\":1},{}]}")).hasMessage("ports[1]: number is required");
    }

    @Test
    void aRecordsCollectionsHoldNoNullUnlessTheyAreFreeForm() {
        assertThatThrownBy(() -> decode("{\"ports\":[null]}")).hasMessage("ports[0]: this entry is empty");
        assertThat(decode("{\"labels\":{\"a\":null,\"b\":\"c\"}}").labels()).isEqualTo(Map.of("b", "c"));
        assertThat(decode("{\"free\":[null]}").free()).containsOnlyNulls();
    }
}
