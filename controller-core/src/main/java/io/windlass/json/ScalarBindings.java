package io.windlass.json;

import static java.util.Objects.requireNonNull;

import io.kubernetes.client.custom.IntOrString;
import io.kubernetes.client.custom.Quantity;
import io.windlass.schema.Fallback;
import io.windlass.time.Durations;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Bindings for the types that have no fields of their own. */
final class ScalarBindings {
    private static final Pattern WHOLE_SECONDS_IN_UTC = Pattern.compile("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\dZ");
    private static final DateTimeFormatter MICRO_TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private static final Map<Class<?>, Binding> KNOWN = Map.ofEntries(
            entry(String.class, ScalarBindings::text, Json::of),
            entry(Boolean.class, ScalarBindings::bool, Json::of),
            entry(Integer.class, json -> whole(json, BigDecimal::intValueExact), ScalarBindings::numeric),
            entry(Long.class, json -> whole(json, BigDecimal::longValueExact), ScalarBindings::numeric),
            entry(Short.class, json -> whole(json, BigDecimal::shortValueExact), ScalarBindings::numeric),
            entry(Byte.class, json -> whole(json, BigDecimal::byteValueExact), ScalarBindings::numeric),
            entry(UUID.class, json -> parsed(json, UUID::fromString, "a UUID"), id -> Json.of(id.toString())),
            entry(URI.class, json -> parsed(json, URI::create, "a URI"), uri -> Json.of(uri.toString())),
            entry(
                    LocalDate.class,
                    json -> parsed(json, LocalDate::parse, "a date such as 2030-12-31"),
                    date -> Json.of(date.toString())),
            entry(
                    Duration.class,
                    json -> parsed(json, Durations::parse, "a duration such as 1m30s"),
                    length -> Json.of(Durations.format(length))),
            entry(
                    ZonedDateTime.class,
                    json -> instant(json).atZone(ZoneOffset.UTC),
                    zoned -> time(zoned.toOffsetDateTime())),
            entry(BigInteger.class, json -> number(json).toBigInteger(), ScalarBindings::numeric),
            entry(Double.class, json -> number(json).doubleValue(), ScalarBindings::decimal),
            entry(Float.class, json -> number(json).floatValue(), ScalarBindings::decimal),
            entry(BigDecimal.class, ScalarBindings::number, ScalarBindings::numeric),
            entry(
                    byte[].class,
                    ScalarBindings::bytes,
                    bytes -> Json.of(Base64.getEncoder().encodeToString(bytes))),
            entry(Instant.class, ScalarBindings::instant, ScalarBindings::toTheSecond),
            entry(OffsetDateTime.class, json -> instant(json).atOffset(ZoneOffset.UTC), ScalarBindings::time),
            entry(Amount.class, ScalarBindings::amount, amount -> Json.of(amount.toString())),
            entry(
                    Quantity.class,
                    json -> amount(json).toQuantity(),
                    value -> Json.of(Amount.of(value).toString())),
            entry(IntOrString.class, ScalarBindings::intOrString, ScalarBindings::intOrString));

    private ScalarBindings() {}

    static @Nullable Binding of(Class<?> type) {
        if (type.isEnum()) {
            return ofEnum(type);
        }
        return Json.class.isAssignableFrom(type) ? ofTree(type.asSubclass(Json.class)) : KNOWN.get(type);
    }

    private static <T> Map.Entry<Class<?>, Binding> entry(
            Class<T> type, Function<Json, T> reader, Function<T, Json> writer) {
        return Map.entry(type, Binding.of(type, reader, writer));
    }

    private static <T extends Json> Binding ofTree(Class<T> type) {
        return Binding.of(
                type,
                json -> {
                    if (!type.isInstance(json)) {
                        throw Binding.mismatch(type == JsonArray.class ? "a list" : "an object", json);
                    }
                    return type.cast(json);
                },
                tree -> tree);
    }

    private static <T> Binding ofEnum(Class<T> type) {
        Map<String, T> byName = new LinkedHashMap<>();
        Map<T, Json> names = new HashMap<>();
        for (T constant : type.getEnumConstants()) {
            String name = nameOf(constant);
            byName.put(name, constant);
            names.put(constant, Json.of(name));
        }
        Optional<T> fallback = Stream.of(type.getEnumConstants())
                .filter(ScalarBindings::isFallback)
                .findFirst();
        return Binding.of(
                type,
                json -> {
                    T constant = byName.getOrDefault(text(json), fallback.orElse(null));
                    if (constant == null) {
                        throw new JsonException("expected one of " + byName.keySet() + " but found " + json, null);
                    }
                    return constant;
                },
                constant -> requireNonNull(names.get(constant)));
    }

    /** Returns the values that an enum has in JSON, without its fallback. */
    static List<String> valuesOf(Class<?> enumType) {
        return Stream.of(enumType.getEnumConstants())
                .filter(constant -> !isFallback(constant))
                .map(ScalarBindings::nameOf)
                .toList();
    }

    private static boolean isFallback(Object constant) {
        return fieldOf((Enum<?>) constant).isAnnotationPresent(Fallback.class);
    }

    private static String nameOf(Object constant) {
        return WireNames.of(fieldOf((Enum<?>) constant), constant.toString());
    }

    private static Field fieldOf(Enum<?> constant) {
        try {
            return constant.getDeclaringClass().getField(constant.name());
        } catch (NoSuchFieldException e) {
            throw new LinkageError("every enum constant is a field", e);
        }
    }

    private static String text(Json json) {
        if (json instanceof Json.Text text) {
            return text.value();
        }
        throw Binding.mismatch("a string", json);
    }

    private static <T> T parsed(Json json, Function<String, T> parser, String expected) {
        try {
            return parser.apply(text(json));
        } catch (IllegalArgumentException | DateTimeParseException e) {
            throw new JsonException("expected " + expected, e);
        }
    }

    private static Boolean bool(Json json) {
        if (json.equals(Json.Literal.TRUE) || json.equals(Json.Literal.FALSE)) {
            return json.equals(Json.Literal.TRUE);
        }
        throw Binding.mismatch("true or false", json);
    }

    private static BigDecimal number(Json json) {
        if (json instanceof Json.Numeric number) {
            return number.value();
        }
        throw Binding.mismatch("a number", json);
    }

    private static <T> T whole(Json json, Function<BigDecimal, T> exact) {
        try {
            return exact.apply(number(json));
        } catch (ArithmeticException | NumberFormatException e) {
            throw new JsonException(json + " is not a whole number within range", e);
        }
    }

    private static Json numeric(Number value) {
        return new Json.Numeric(value.toString());
    }

    private static Json decimal(Number value) {
        return new Json.Numeric(
                new BigDecimal(value.toString()).stripTrailingZeros().toPlainString());
    }

    private static byte[] bytes(Json json) {
        try {
            return Base64.getDecoder().decode(text(json));
        } catch (IllegalArgumentException e) {
            throw new JsonException("expected base64", e);
        }
    }

    private static Instant instant(Json json) {
        String text = text(json);
        try {
            // Every condition has two times in this form. With DateTimeFormatter they take 4% of virt-controller's CPU.
            return WHOLE_SECONDS_IN_UTC.matcher(text).matches()
                    ? LocalDateTime.of(
                                    digits(text, 0, 4),
                                    digits(text, 5, 7),
                                    digits(text, 8, 10),
                                    digits(text, 11, 13),
                                    digits(text, 14, 16),
                                    digits(text, 17, 19))
                            .toInstant(ZoneOffset.UTC)
                    : OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeException e) {
            throw new JsonException("expected an RFC 3339 time but found " + json, e);
        }
    }

    private static int digits(String text, int from, int to) {
        return Integer.parseInt(text, from, to, 10);
    }

    private static Json toTheSecond(Instant time) {
        return Json.of(time.truncatedTo(ChronoUnit.SECONDS).toString());
    }

    /** The models use one Java type for Time and MicroTime. Both accept six digits, and MicroTime nothing else. */
    private static Json time(OffsetDateTime time) {
        return Json.of(MICRO_TIME.format(time));
    }

    private static Amount amount(Json json) {
        try {
            return Amount.parse(json instanceof Json.Numeric number ? number.literal() : text(json));
        } catch (IllegalArgumentException e) {
            throw new JsonException(String.valueOf(e.getMessage()), e);
        }
    }

    private static IntOrString intOrString(Json json) {
        return json instanceof Json.Numeric
                ? new IntOrString(whole(json, BigDecimal::intValueExact))
                : new IntOrString(text(json));
    }

    private static Json intOrString(IntOrString value) {
        return value.isInteger() ? Json.of(value.getIntValue()) : Json.of(value.getStrValue());
    }
}
