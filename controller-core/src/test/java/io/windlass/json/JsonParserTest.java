package io.windlass.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

class JsonParserTest {
    private final Gson gson = new Gson();
    private final SharedParts parts = new SharedParts();

    private Json read(String text) throws IOException {
        return new JsonParser(text.getBytes(UTF_8), parts).read(Trim.NOTHING);
    }

    private static InputStream inPieces(String text, Random random) {
        return new ByteArrayInputStream(text.getBytes(UTF_8)) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
                return super.read(into, offset, Math.min(length, 1 + random.nextInt(7)));
            }
        };
    }

    private Optional<JsonElement> readByGson(String text) {
        try (JsonReader in = new JsonReader(new StringReader(text))) {
            in.setStrictness(Strictness.STRICT);
            JsonElement value = gson.getAdapter(JsonElement.class).read(in);
            return in.peek() == JsonToken.END_DOCUMENT ? Optional.of(value) : Optional.empty();
        } catch (IOException malformed) {
            return Optional.empty();
        }
    }

    @Test
    void itAcceptsAndRefusesWhatStrictGsonDoes() {
        String marks = "{}[]\",:\\/ \n\t-+.eE01ubfx\0";
        int refused = 0;
        for (int seed = 0; seed < 3000; seed++) {
            Random random = new Random(seed);
            StringBuilder damaged =
                    new StringBuilder(RandomJson.value(random, 3).toString().replace("😀", "€"));
            int at = random.nextInt(damaged.length());
            int mark = random.nextInt(marks.length());
            String text = damaged.replace(at, at + random.nextInt(2), marks.substring(mark, mark + random.nextInt(2)))
                    .toString();

            Optional<JsonElement> expected = readByGson(text);
            if (expected.isPresent()) {
                assertThat(readByGson(Json.parse(text).toString())).as(text).isEqualTo(expected);
            } else {
                refused++;
                assertThatThrownBy(() -> Json.parse(text), "%s", text).isInstanceOf(JsonException.class);
            }
        }
        assertThat(refused).isBetween(500, 2500);
    }

    @Test
    void aStreamMayBreakAnywhereInWhatIsKeptOrDropped() throws IOException {
        Trim trim = Trim.dropping("dropped");
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            JsonObject tree = RandomJson.object(random, 4).with("dropped", RandomJson.value(random, 4));

            JsonParser parser = new JsonParser(inPieces(tree + " \r\n", random), parts);

            assertThat(parser.read(trim)).as("seed %s", seed).isEqualTo(tree.without("dropped"));
            assertThat(parser.isAtEnd()).isTrue();
        }
    }

    @Test
    void aStringMayBeLongerThanTheBuffer() throws IOException {
        String text = "é\"\\x".repeat(20_000);
        JsonObject tree = JsonObject.EMPTY.with(text, text);

        assertThat(new JsonParser(inPieces(tree.toString(), new Random(1)), parts).read(Trim.NOTHING))
                .isEqualTo(tree);
    }

    @Test
    void anObjectThatIsCutShortIsNeverTakenForWhole() {
        byte[] whole = "{\"a\":[12,\"\\u00e9\\\\\"],\"dropped\":{\"b\":[\"}\\\"\"]},\"c\":true}".getBytes(UTF_8);
        for (int length = 0; length < whole.length; length++) {
            JsonParser parser = new JsonParser(new ByteArrayInputStream(Arrays.copyOf(whole, length)), parts);

            assertThatThrownBy(() -> parser.read(Trim.dropping("dropped"))).isInstanceOf(IOException.class);
        }
    }

    @Test
    void everyEscapeIsDecodedAndTheLastOfRepeatedKeysWins() throws IOException {
        assertThat(read("{\"k\":1,\"\\u006b\":\"\\\"\\\\\\/\\b\\f\\n\\r\\t\\ud83d\\uDE00\"}"))
                .isEqualTo(JsonObject.EMPTY.with("k", "\"\\/\b\f\n\r\t😀"));
    }

    @Test
    void textsWithOneHashStayApart() throws IOException {
        JsonObject tree = JsonObject.EMPTY.with("Aa", "BB").with("BB", "Aa");

        assertThat(read(tree.toString())).isEqualTo(tree);
        assertThat(tree.string("BB")).isEqualTo("Aa");
        assertThat(tree.has("C#")).isFalse();
    }

    @Test
    void equalPartsOfTwoObjectsAreHeldOnce() throws IOException {
        JsonObject first = (JsonObject) read("{\"name\":\"a\",\"spec\":{\"image\":\"i\",\"args\":[1,2]}}");
        JsonObject second = (JsonObject) read("{\"name\":\"b\",\"spec\":{\"image\":\"i\",\"args\":[1,2]}}");

        assertThat(second.object("spec")).isSameAs(first.object("spec"));
    }

    @Test
    void anErrorNamesThePlaceAndDoesNotQuoteTheInput() {
        assertThatThrownBy(() -> Json.parse("{\n  \"token\": secret\n}"))
                .hasMessage("not JSON: expected a value at line 2 column 12");
    }

    @Test
    void nestingHasALimitBelowTheStacks() {
        assertThat(Json.parse("[".repeat(255) + "]".repeat(255))).isInstanceOf(JsonArray.class);
        assertThatThrownBy(() -> Json.parse("[".repeat(100_000))).hasMessageContaining("limit of 255 levels");
    }

    @Test
    void partsAreSharedWhileSomebodyHoldsThemAndNoLonger() throws IOException {
        SharedParts parts = new SharedParts();
        byte[] held = "{\"labels\":{\"app\":\"web\"}}".getBytes(UTF_8);
        Json first = new JsonParser(held, parts).read(Trim.NOTHING);
        WeakReference<Json> dropped = new WeakReference<>(
                new JsonParser("{\"data\":{\"k\":\"v\"}}".getBytes(UTF_8), parts).read(Trim.NOTHING));

        System.gc();

        assertThat(dropped.get()).isNull();
        assertThat(new JsonParser(held, parts).read(Trim.NOTHING)).isSameAs(first);
    }
}
