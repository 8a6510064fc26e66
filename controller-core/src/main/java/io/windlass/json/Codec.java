package io.windlass.json;

import com.google.common.primitives.Primitives;
import io.windlass.schema.Default;
import io.windlass.schema.Discriminator;
import io.windlass.schema.Fallback;
import io.windlass.stability.Internal;
import java.util.HashSet;
import org.jspecify.annotations.Nullable;

/**
 * Converts between JSON trees and Java types: records, client-java's models and other classes with a constructor
 * without parameters.
 *
 * <ul>
 *   <li>A field may hold a primitive other than {@code char} or its box, {@code String}, {@code BigInteger},
 *       {@code BigDecimal}, an enum, {@code byte[]}, {@code UUID}, {@code URI}, {@code Instant}, {@code OffsetDateTime},
 *       {@code ZonedDateTime}, {@code LocalDate}, {@code Duration} as Go writes it, {@link Amount}, {@code Quantity},
 *       {@code IntOrString}, a tree, {@code Object}, another such type, or an array, list, set or map of these.
 *   <li>A field may hold a sealed interface of records; see {@link Discriminator}. An enum may have a {@link Fallback}
 *       for unknown values, and an absent field may have a {@link Default}.
 *   <li>A field is named as in Java, or by Gson's {@code SerializedName} or Jackson's {@code JsonProperty}. An enum
 *       constant is named by those, or by its {@code toString}. Jackson's {@code JsonIgnore} leaves a field out.
 *   <li>Reading passes over fields that the type lacks. An absent list or map reads as empty; in a record it is
 *       immutable. An absent primitive reads as zero or false, and anything else as null.
 *   <li>In a record, a list refuses a null entry and a map drops a null value, as the API server does, unless the
 *       entries are of type {@code Object}.
 *   <li>A record's constructor may throw {@link JsonException} to refuse a value. Its message gains the value's path.
 *   <li>Writing leaves out what was not set: null, the empty list or map that an absent field was read as, and the one
 *       that a class initialises a field with. Any other empty one is written, except in client-java's models of the
 *       built-in kinds and under {@link OmitEmpty}. A component of type {@link JsonObject} is written as it is.
 *   <li>Times are written in UTC. An {@code Instant} is cut to the second, as Kubernetes stores it.
 * </ul>
 *
 * <p>Safe for any thread.
 */
public final class Codec {
    private Codec() {}

    /**
     * Reads a tree as {@code type}. Each call gives a new copy of anything mutable.
     *
     * @throws JsonException if a value does not fit, naming its path
     */
    public static <T> T decode(Json json, Class<T> type) {
        if (json instanceof JsonObject object && type != JsonObject.class) {
            for (int i = 0; i < object.values.length; i++) {
                requireRead(object.keys[i], object.values[i]);
            }
        }
        return (type.isPrimitive() ? Primitives.wrap(type) : type)
                .cast(Bindings.of(type).read(json));
    }

    /**
     * Checks that the type, and each that it holds, can be read and written.
     *
     * @throws IllegalArgumentException naming the field and the type that cannot
     */
    @Internal
    public static void requireSupported(Class<?> type) {
        Bindings.of(type).check(new HashSet<>());
    }

    /**
     * Returns the OpenAPI schema of what this codec reads as the type.
     *
     * @param metadataView the view of an object's metadata, whose fields a schema must list
     * @throws IllegalArgumentException with the path to a field that no CRD can describe
     */
    @Internal
    public static JsonObject schemaOf(Class<?> type, Class<? extends JsonView> metadataView) {
        requireSupported(type);
        return new SchemaWriter(metadataView).describe(Bindings.of(type), type.getSimpleName());
    }

    /** A field that was left unread must not pass for an absent one. */
    static void requireRead(String key, @Nullable Json value) {
        if (Json.Literal.UNREAD.equals(value)) {
            String limits = JsonParser.MAX_DEPTH + " levels or " + JsonParser.MAX_VALUES + " values";
            throw new JsonException("it is over the limit of " + limits, null).under(key);
        }
    }

    /** Writes any supported value as a tree. */
    public static Json encode(Object value) {
        return Bindings.ofValue(value).write(value);
    }

    /**
     * Writes a record, model or map as an object.
     *
     * @throws JsonException if the value is written as anything else
     */
    public static JsonObject encodeObject(Object value) {
        return decode(encode(value), JsonObject.class);
    }

    /** Writes one field of a record or model, without the cost of the others. Returns null if it is unset. */
    @Internal
    public static @Nullable Json encodeField(Object value, String name) {
        return Bindings.ofValue(value) instanceof ObjectBinding binding
                ? binding.writeField(value, name)
                : encodeObject(value).get(name);
    }
}
