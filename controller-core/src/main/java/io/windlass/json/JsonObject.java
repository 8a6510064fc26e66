package io.windlass.json;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An immutable JSON object with its keys in sorted order. Its typed getters read a field of another type as absent.
 *
 * <p>It can serve as a resource type, or as a component of one where a part is passed through unread.
 */
public final class JsonObject implements Json {
    /** The object with no fields. */
    public static final JsonObject EMPTY = new JsonObject(new String[0], new Json[0]);

    private static final int MOST_KEYS_TO_SCAN = 32;

    // Sorted and never written to, so that objects of one shape can share the array.
    final String[] keys;
    final Json[] values;
    private final int hash;

    JsonObject(String[] keys, Json[] values) {
        this.keys = keys;
        this.values = values;
        this.hash = 31 * Arrays.hashCode(keys) + Arrays.hashCode(values);
    }

    /** Returns an object with the map's entries. */
    public static JsonObject of(Map<String, ? extends Json> fields) {
        String[] keys = fields.keySet().toArray(new String[fields.size()]);
        Arrays.sort(keys);
        Json[] values = new Json[keys.length];
        Arrays.setAll(values, i -> requireNonNull(fields.get(keys[i])));
        return new JsonObject(keys, values);
    }

    /**
     * Parses one JSON object.
     *
     * @throws JsonException if the text is anything else
     */
    public static JsonObject parse(String text) {
        return Codec.decode(Json.parse(text), JsonObject.class);
    }

    /** Returns the number of fields. */
    public int size() {
        return keys.length;
    }

    /** Returns whether there are no fields. */
    public boolean isEmpty() {
        return keys.length == 0;
    }

    /** Returns the keys, sorted. */
    public List<String> keys() {
        return Collections.unmodifiableList(Arrays.asList(keys));
    }

    /** Passes each field to {@code action}, in key order. */
    public void forEach(BiConsumer<String, Json> action) {
        for (int i = 0; i < keys.length; i++) {
            action.accept(keys[i], values[i]);
        }
    }

    /** Returns whether the field is there, if only as JSON's null. */
    public boolean has(String key) {
        return get(key) != null;
    }

    /** Returns the field, or null if it is absent. */
    public @Nullable Json get(String key) {
        if (keys.length > MOST_KEYS_TO_SCAN) {
            int index = Arrays.binarySearch(keys, key);
            return index < 0 ? null : values[index];
        }
        // Strings remember their hashes, so this reads less text than a binary search.
        int wanted = key.hashCode();
        for (int i = 0; i < keys.length; i++) {
            if (keys[i].hashCode() == wanted && keys[i].equals(key)) {
                return values[i];
            }
        }
        return null;
    }

    /** Returns the object at the end of the path, or an empty one. */
    public JsonObject object(String... path) {
        JsonObject current = this;
        for (String key : path) {
            current = current.get(key) instanceof JsonObject next ? next : EMPTY;
        }
        return current;
    }

    /** Returns the array field, or an empty array. */
    public JsonArray array(String key) {
        return get(key) instanceof JsonArray array ? array : JsonArray.EMPTY;
    }

    /** Returns the string field, or the empty string: Kubernetes does not tell the two apart. */
    public String string(String key) {
        return get(key) instanceof Text text ? text.value() : "";
    }

    /** Returns the whole part of the number field, or {@code fallback}. */
    public long number(String key, long fallback) {
        return get(key) instanceof Numeric number ? number.value().longValue() : fallback;
    }

    /** Returns whether the field is JSON's true. */
    public boolean isTrue(String key) {
        return Literal.TRUE.equals(get(key));
    }

    /** Returns a copy in which the field has this value. Java's null removes the field. */
    public JsonObject with(String key, @Nullable Json value) {
        if (value == null) {
            return without(key);
        }
        int index = Arrays.binarySearch(keys, key);
        if (index < 0) {
            return inserting(-index - 1, key, value);
        }
        if (values[index].equals(value)) {
            return this;
        }
        Json[] changed = Copies.of(values, size());
        changed[index] = value;
        return new JsonObject(keys, changed);
    }

    /** Returns a copy in which the field is this string. */
    public JsonObject with(String key, String value) {
        return with(key, Json.of(value));
    }

    /** Returns a copy in which the field is this number. */
    public JsonObject with(String key, long value) {
        return with(key, Json.of(value));
    }

    /** Returns a copy in which the field is this boolean. */
    public JsonObject with(String key, boolean value) {
        return with(key, Json.of(value));
    }

    /** Returns a copy in which the object field, or an empty object in its place, has been changed. */
    public JsonObject edit(String key, UnaryOperator<JsonObject> change) {
        return with(key, change.apply(object(key)));
    }

    /** Returns a copy that lacks the field. */
    public JsonObject without(String key) {
        int index = Arrays.binarySearch(keys, key);
        return index < 0 ? this : removing(index);
    }

    private JsonObject inserting(int index, String key, Json value) {
        String[] moreKeys = Copies.of(keys, size() + 1);
        Json[] moreValues = Copies.of(values, size() + 1);
        System.arraycopy(keys, index, moreKeys, index + 1, size() - index);
        System.arraycopy(values, index, moreValues, index + 1, size() - index);
        moreKeys[index] = key;
        moreValues[index] = value;
        return new JsonObject(moreKeys, moreValues);
    }

    private JsonObject removing(int index) {
        String[] fewerKeys = Copies.of(keys, size() - 1);
        Json[] fewerValues = Copies.of(values, size() - 1);
        System.arraycopy(keys, index + 1, fewerKeys, index, fewerKeys.length - index);
        System.arraycopy(values, index + 1, fewerValues, index, fewerValues.length - index);
        return new JsonObject(fewerKeys, fewerValues);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof JsonObject object
                        && hash == object.hash
                        && Arrays.equals(keys, object.keys)
                        && Arrays.equals(values, object.values));
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return JsonPrinter.print(this);
    }
}
