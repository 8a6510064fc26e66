package io.windlass.cache;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.json.JsonObject;
import io.windlass.json.Trim;
import io.windlass.resource.Selector;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CacheOptionsTest {
    private static List<CacheOptions> variants() {
        CacheOptions all = CacheOptions.STANDARD;
        return List.of(
                all,
                all.inNamespace("a"),
                all.inNamespaces(List.of("a", "b")),
                all.labelled(Selector.of(Map.of("a", "b"))),
                all.where("metadata.name", "a"),
                all.onlyMetadata(),
                all.trimmed(Trim.dropping("spec")),
                all.trimmed(Trim.keeping("spec")),
                all.resyncEvery(Duration.ofHours(1)),
                all.withSilenceLimit(Duration.ofSeconds(5)),
                all.absentIfForbidden());
    }

    @Test
    void optionsAreEqualExactlyIfTheySayTheSame() {
        assertThat(variants()).doesNotHaveDuplicates();
        assertThat(new HashSet<>(variants())).isEqualTo(new HashSet<>(variants()));
    }

    @Test
    void aFieldThatTheServerLeavesOutIsSelectedByItsZeroValue() {
        JsonObject node = JsonObject.parse("{\"metadata\":{\"name\":\"a\"},\"spec\":{}}");

        assertThat(List.of("", "false", "0", "true"))
                .filteredOn(value ->
                        CacheOptions.STANDARD.where("spec.unschedulable", value).matches(node))
                .containsExactly("", "false", "0");
    }
}
