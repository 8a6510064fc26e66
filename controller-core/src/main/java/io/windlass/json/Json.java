package io.windlass.json;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** An immutable JSON value. Equal values have equal hashes, and {@code toString} gives compact JSON text. */
public sealed interface Json permits JsonObject, JsonArray, Json.Text, Json.Numeric, Json.Literal {
    /** Returns a string value. */
    static Json of(String value) {
        return new Text(value);
    }

    /** Returns a whole number. */
    static Json of(long value) {
        return new Numeric(Long.toString(value));
    }

    /** Returns {@code true} or {@code false}. */
    static Json of(boolean value) {
        return value ? Literal.TRUE : Literal.FALSE;
    }

    /**
     * Parses one JSON value.
     *
     * @throws JsonException if the text is not JSON
     */
    static Json parse(String text) {
        return JsonParser.parse(text);
    }

    /** A string. */
    record Text(String value) implements Json {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Text text && value.equals(text.value);
        }

        @Override
        public int hashCode() {
            return value.hashCode();
        }

        @Override
        public String toString() {
            return JsonPrinter.print(this);
        }
    }

    /** A number, kept as written so that no digit is lost. */
    record Numeric(String literal) implements Json {
        /** Returns the exact value. */
        public BigDecimal value() {
            return new BigDecimal(literal);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Numeric number && literal.equals(number.literal);
        }

        @Override
        public int hashCode() {
            return literal.hashCode();
        }

        @Override
        public String toString() {
            return literal;
        }
    }

    /**
     * One of the three keywords. A class and not an enum, because an enum's hash differs from run to run. Immutable.
     */
    final class Literal implements Json {
        /** JSON's {@code true}. */
        public static final Literal TRUE = new Literal("true");
        /** JSON's {@code false}. */
        public static final Literal FALSE = new Literal("false");
        /** JSON's {@code null}. */
        public static final Literal NULL = new Literal("null");

        /**
         * Stands for a stored object's field that was over a limit. Its text is neither JSON nor YAML, so the server
         * refuses a write that would put it in the field's place.
         */
        static final Literal UNREAD = new Literal("@unread");

        private final String keyword;

        private Literal(String keyword) {
            this.keyword = keyword;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return this == other;
        }

        @Override
        public int hashCode() {
            return keyword.hashCode();
        }

        @Override
        public String toString() {
            return keyword;
        }
    }
}
