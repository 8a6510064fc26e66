package io.windlass.resource;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class NamesTest {
    @Test
    void theFunctionNeverChangesBecauseItsResultsAreStored() {
        assertThat(Names.derived("web", "uid", "first")).isEqualTo("web-29l88h8rns");
    }

    @Test
    void everyNameIsValidKeepsItsStartAndIsUnique() {
        Random random = new Random(1);
        Set<String> names = new HashSet<>();
        for (int i = 0; i < 2000; i++) {
            StringBuilder prefix = new StringBuilder("virt-launcher-a");
            for (int part = random.nextInt(100); part > 0; part--) {
                prefix.append(List.of("b", "-c", ".d").get(random.nextInt(3)));
            }
            String name = Names.derived(prefix.toString(), "uid" + i);

            assertThat(name)
                    .hasSizeLessThanOrEqualTo(63)
                    .startsWith("virt-launcher-a")
                    .matches("[a-z0-9]++([-.][a-z0-9]++)*+");
            assertThat(names.add(name)).isTrue();
        }
        assertThat(Names.hash("ab", "c")).isNotEqualTo(Names.hash("a", "bc"));
    }
}
