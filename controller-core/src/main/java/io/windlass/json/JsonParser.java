package io.windlass.json;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import io.windlass.stability.Internal;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Builds trees from Gson's token stream, sharing the strings and subtrees that it has met lately.
 *
 * <p>Pods of one template differ in little but their names, so sharing is what keeps a cache small. The tables have a
 * fixed size and a newcomer simply takes its slot. Threads race on them without harm: every entry is immutable, and
 * a lost entry costs only a copy.
 */
@Internal
public final class JsonParser {
    private static final int SHARED_SLOTS = 1 << 14;
    // A longer string is unlikely to recur, and would be kept alive for nothing.
    private static final int LONGEST_SHARED_TEXT = 2048;

    private final @Nullable Json[] values;
    private final @Nullable Shape[] shapes;

    /** The keys of an object as they arrived, and the order that sorts them. Of repeated keys the last wins. */
    private record Shape(List<String> arrived, String[] sorted, int[] sources) {
        static Shape of(List<String> keys) {
            Map<String, Integer> positions = new TreeMap<>();
            for (int i = 0; i < keys.size(); i++) {
                positions.put(keys.get(i), i);
            }
            return new Shape(keys, positions.keySet().toArray(new String[0]), Ints.toArray(positions.values()));
        }
    }

    private JsonParser(int slots) {
        this.values = new Json[slots];
        this.shapes = new Shape[Math.max(1, slots / 8)];
    }

    /** Returns a parser that shares equal parts between all the trees that it builds. Safe for any thread. */
    public static JsonParser sharing() {
        return new JsonParser(SHARED_SLOTS);
    }

    static JsonParser unshared() {
        return new JsonParser(1);
    }

    /**
     * Parses one value.
     *
     * @throws JsonException if the text is not JSON
     */
    public Json parse(String text) {
        try (JsonReader in = new JsonReader(new StringReader(text))) {
            in.setStrictness(Strictness.STRICT);
            Json value = read(in, Trim.NOTHING);
            if (in.peek() != JsonToken.END_DOCUMENT) {
                throw new JsonException("not JSON: text follows the value", null);
            }
            return value;
        } catch (IOException e) {
            String detail = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
            throw new JsonException("not JSON: " + detail.replaceFirst("^Use JsonReader.* to accept ", ""), e);
        }
    }

    /** Reads the next value from a stream, never building the parts that {@code trim} drops. */
    public Json read(JsonReader in, Trim trim) throws IOException {
        JsonToken token = in.peek();
        return switch (token) {
            case BEGIN_OBJECT -> share(readObject(in, trim));
            case BEGIN_ARRAY -> share(readArray(in, trim));
            case STRING -> {
                String text = in.nextString();
                yield text.length() > LONGEST_SHARED_TEXT ? Json.of(text) : share(Json.of(text));
            }
            case NUMBER -> share(new Json.Numeric(in.nextString()));
            case BOOLEAN -> Json.of(in.nextBoolean());
            case NULL -> {
                in.nextNull();
                yield Json.Literal.NULL;
            }
            default -> throw new IOException("expected a value but found " + token + " at " + in.getPath());
        };
    }

    private JsonObject readObject(JsonReader in, Trim trim) throws IOException {
        List<String> keys = new ArrayList<>();
        List<Json> fields = new ArrayList<>();
        in.beginObject();
        while (in.hasNext()) {
            String key = in.nextName();
            Trim inner = trim.below(key);
            if (inner == null) {
                in.skipValue();
            } else {
                keys.add(key);
                fields.add(read(in, inner));
            }
        }
        in.endObject();
        Shape shape = shapeOf(keys);
        Json[] sorted = new Json[shape.sources().length];
        for (int i = 0; i < sorted.length; i++) {
            sorted[i] = fields.get(shape.sources()[i]);
        }
        return new JsonObject(shape.sorted(), sorted);
    }

    private JsonArray readArray(JsonReader in, Trim trim) throws IOException {
        List<Json> elements = new ArrayList<>();
        in.beginArray();
        while (in.hasNext()) {
            elements.add(read(in, trim));
        }
        in.endArray();
        return JsonArray.of(elements);
    }

    private Shape shapeOf(List<String> keys) {
        int slot = slot(keys.hashCode(), shapes.length);
        Shape known = shapes[slot];
        if (known == null || !known.arrived().equals(keys)) {
            known = Shape.of(keys);
            shapes[slot] = known;
        }
        return known;
    }

    /** Returns an equal object whose keys and direct values are shared again, for use after an edit. */
    public JsonObject reshare(JsonObject object) {
        Json[] shared = new Json[object.size()];
        Arrays.setAll(shared, i -> object.values[i] instanceof Json.Text text ? share(text) : object.values[i]);
        return new JsonObject(shapeOf(object.keys()).sorted(), shared);
    }

    private Json share(Json value) {
        int slot = slot(value.hashCode(), values.length);
        Json known = values[slot];
        if (value.equals(known)) {
            return requireNonNull(known);
        }
        values[slot] = value;
        return value;
    }

    private static int slot(int hash, int slots) {
        return ((hash * 0x9E3779B9) >>> 16) & (slots - 1);
    }
}
