package io.windlass.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.windlass.client.Request;
import io.windlass.client.Verb;
import io.windlass.json.JsonObject;
import io.windlass.json.Trim;
import io.windlass.json.Yaml;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.IntFunction;
import okio.Buffer;
import org.junit.jupiter.api.Test;

/** The costliest input on each side of each limit, in a JVM of its own with 128 MiB. */
class SmallHeapTest {
    private static final int MIB = 1 << 20;
    private static final int UNDER = 499_000;
    private static final int OVER = 501_000;

    @Test
    void inputIsReadUpToEachLimitAndRefusedPastIt() throws IOException, InterruptedException {
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "@../controller-daemon/jvm.options",
                        "-Xmx128m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Inputs.class.getName())
                .redirectErrorStream(true)
                .start();
        String output = new String(jvm.getInputStream().readAllBytes(), UTF_8);

        assertThat(jvm.waitFor()).as(output).isZero();
    }

    static final class Inputs {
        private Inputs() {}

        public static void main(String[] args) throws IOException {
            yamlFiles();
            jsonFiles();
            watchEvents();
        }

        private static void yamlFiles() throws IOException {
            // One character outside Latin-1 doubles the size of the text in memory.
            assertThat(file(repeat("#€\n", UNDER / 2, i -> "key-" + i + ": the-value-of-" + i + "\n"))
                            .size())
                    .isEqualTo(UNDER / 2);
            refused(repeat("a:\n", OVER / 3, i -> "- &a" + i + " !!str x\n"), "500000 values");
            refused("#".repeat(8 * MIB + 1), "8 MiB");

            assertThat(file("a: " + "x".repeat(MIB - 3)).string("a")).hasSize(MIB - 3);
            refused("a: " + "x".repeat(MIB), "1 MiB");

            assertThat(file("a: " + "[".repeat(99) + "]".repeat(99)).has("a")).isTrue();
            refused("a: " + "[".repeat(MIB - 3), "100 levels");

            String hundred = "a: &a [" + "0,".repeat(99) + "]\nb:\n";
            assertThat(file(repeat(hundred, UNDER / 100, i -> "- *a\n")).array("b"))
                    .hasSize(UNDER / 100);
            refused(repeat(hundred, OVER / 100, i -> "- *a\n"), "aliases expand to over the limit of 500000 values");
            refused(
                    repeat("a: &a " + "x".repeat(1024) + "\nb:\n", 9000, i -> "- *a\n"),
                    "aliases expand to over the limit of 8 MiB");
        }

        private static void jsonFiles() throws IOException {
            assertThat(file(fields(UNDER / 2, 10)).size()).isGreaterThan(UNDER / 2);
            refused(fields(OVER, 0), "500000 values");
            assertThat(file("{\"a\":\"€" + "x".repeat(8 * MIB - 20) + "\"}").has("a"))
                    .isTrue();
            assertThat(file("{\"a\":" + "[".repeat(254) + "]".repeat(254) + "}").has("a"))
                    .isTrue();
            refused("{\"a\":" + "[".repeat(8 * MIB - 5), "255 levels");
        }

        private static void watchEvents() throws IOException {
            assertThat(event(new Buffer().writeUtf8(fields(UNDER / 2, 40)))
                            .object("spec")
                            .size())
                    .isGreaterThan(UNDER / 2);
            JsonObject tooMany = event(new Buffer().writeUtf8(fields(800_000, 0)));
            assertThatThrownBy(() -> Kinds.POD.decode(tooMany)).hasMessageContaining("500000 values");

            assertThat(event(text(16 * MIB - 100)).string("spec")).hasSize(16 * MIB - 100);
            assertThatThrownBy(() -> event(text(16 * MIB))).hasMessageContaining("16 MiB");
        }

        private static String repeat(String head, int count, IntFunction<String> part) {
            StringBuilder text = new StringBuilder(head);
            for (int i = 0; i < count; i++) {
                text.append(part.apply(i));
            }
            return text.toString();
        }

        /** Returns an object in which no key or value comes twice, so that nothing can be shared. */
        private static String fields(int count, int padding) {
            String pad = "x".repeat(padding);
            return repeat("{", count, i -> '"' + Integer.toString(i, 36) + "\":\"" + pad + i + "\",") + "\"_\":0}";
        }

        private static Buffer text(int length) {
            return new Buffer().writeUtf8("\"" + "x".repeat(length) + "\"");
        }

        private static JsonObject file(String text) throws IOException {
            return Yaml.objects(new ByteArrayInputStream(text.getBytes(UTF_8))).get(0);
        }

        private static void refused(String text, String limit) {
            assertThatThrownBy(() -> file(text)).hasMessageContaining(limit);
        }

        private static JsonObject event(Buffer spec) throws IOException {
            Buffer stream = new Buffer().writeUtf8("{\"type\":\"ADDED\",\"object\":{\"metadata\":{},\"spec\":");
            stream.writeAll(spec);
            Request watch = Request.of(Verb.WATCH, Kinds.POD.resource(), ObjectKey.named(""));
            return new HttpAnswers()
                    .event(stream.writeUtf8("}}\n"), watch, Trim.NOTHING)
                    .object();
        }
    }
}
