package io.windlass.testkit.gallery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.resource.Names;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RepeatabilityTest {
    /** Prints a hash of the whole timelines of some seeds. */
    static final class Fingerprint {
        private Fingerprint() {}

        static String take() {
            StringBuilder all = new StringBuilder();
            for (Exhibit exhibit : List.of(new RandomChildName(), new LateFinalizer(), new CachedLimit())) {
                for (int seed = 1; seed <= 15; seed++) {
                    all.append(exhibit.simulating(exhibit::mended).timeline(seed));
                }
            }
            return "fingerprint " + Names.hash(all.toString());
        }

        public static void main(String[] args) {
            System.out.println(take());
        }
    }

    @Test
    void aSeedGivesTheSameRunInAnotherJvmWithOtherHashCodesAndLocale() throws Exception {
        Process other = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UnlockExperimentalVMOptions",
                        "-XX:hashCode=3",
                        "-Duser.language=de",
                        "-Duser.timezone=Asia/Tokyo",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Fingerprint.class.getName())
                .redirectErrorStream(true)
                .start();
        try {
            assertThat(new String(other.getInputStream().readAllBytes(), UTF_8)).contains(Fingerprint.take());
        } finally {
            other.destroy();
        }
    }

    @Test
    void seedsDifferFromEachOther() {
        Exhibit exhibit = new CachedLimit();
        assertThat(IntStream.rangeClosed(1, 20)
                        .mapToObj(exhibit.simulating(exhibit::mended)::timeline)
                        .distinct())
                .hasSizeGreaterThan(15);
    }
}
