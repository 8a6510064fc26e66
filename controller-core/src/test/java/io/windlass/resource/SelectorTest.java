package io.windlass.resource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SelectorTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            app=web                      | true
            app == web , tier            | true
            app!=web                     | false
            missing!=x                   | true
            tier in (a, b)               | true
            tier notin (a)               | false
            missing notin (a),!missing   | true
            missing in (a)               | false
            missing=                     | false
            !app                         | false
            """)
    void matchesAsKubernetesDoes(String text, boolean matches) {
        Map<String, String> labels = Map.of("app", "web", "tier", "a");

        assertThat(Selector.parse(text).matches(labels)).isEqualTo(matches);
        assertThat(Selector.parse(text).matches(Metadata.EMPTY.withLabels(labels)))
                .isEqualTo(matches);
    }

    @ParameterizedTest
    @ValueSource(strings = {",", "a,", "a=b=c", "a in b", "!a=b", "a b", "a in (b", "-a"})
    void refusesMalformedText(String text) {
        assertThatThrownBy(() -> Selector.parse(text)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aValueCannotAddATerm() {
        assertThatThrownBy(() -> Selector.of(Map.of("app", "web,other!=x"))).hasMessageContaining("not a valid value");
    }

    @Test
    void theObjectFormMeansWhatItsTextDoes() {
        Random random = new Random(1);
        List<String> operators = List.of("In", "NotIn", "Exists", "DoesNotExist");
        for (int i = 0; i < 500; i++) {
            String operator = operators.get(random.nextInt(4));
            List<String> values =
                    operator.endsWith("In") ? List.of("v" + random.nextInt(3), "v" + random.nextInt(3)) : List.of();
            JsonObject expression = JsonObject.EMPTY
                    .with("key", "x.io/k")
                    .with("operator", operator)
                    .with("values", JsonArray.ofStrings(values));
            Selector selector = Selector.of(JsonObject.EMPTY
                    .with("matchExpressions", JsonArray.of(expression))
                    .edit("matchLabels", all -> all.with("a", "b")));
            String value = "v" + random.nextInt(3);

            assertThat(Selector.parse(selector.toString())).isEqualTo(selector);
            assertThat(selector.matches(Map.of("a", "b"))).isEqualTo(operator.contains("Not"));
            assertThat(selector.matches(Map.of("a", "b", "x.io/k", value)))
                    .isEqualTo(operator.contains("Not") != (values.isEmpty() || values.contains(value)));
        }
    }
}
