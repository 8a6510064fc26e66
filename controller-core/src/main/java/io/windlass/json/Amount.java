package io.windlass.json;

import static com.google.common.base.Preconditions.checkArgument;

import io.kubernetes.client.custom.Quantity;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A Kubernetes quantity, such as {@code 250m} or {@code 1Gi}, that is exact and prints in canonical form. Immutable.
 *
 * <p>client-java's {@code Quantity} misreads {@code 1Ei}, hashes equal values apart and prints forms that Go would
 * rewrite. Amounts are equal when their values are, whatever their notation.
 */
public final class Amount implements Comparable<Amount> {
    /** Nothing. It takes on the notation of what is added to it. */
    public static final Amount ZERO = of(0);

    private static final Pattern SYNTAX = Pattern.compile(
            "([+-]?(?:\\d{1,120}(?:\\.\\d{0,40})?|\\.\\d{1,40}))(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\\d{1,2}))?");
    private static final String BINARY_PREFIXES = " KMGTPE";
    private static final String DECIMAL_PREFIXES = "num kMGTPE";
    private static final int NANO = -9;

    private final BigDecimal value;
    private final Notation notation;

    private enum Notation {
        DECIMAL,
        BINARY,
        EXPONENT
    }

    private Amount(BigDecimal value, Notation notation) {
        this.value = value.setScale(-NANO, RoundingMode.UP).stripTrailingZeros();
        this.notation = notation;
    }

    /** Returns a count, printed with decimal suffixes such as {@code M}. */
    public static Amount of(long value) {
        return new Amount(BigDecimal.valueOf(value), Notation.DECIMAL);
    }

    /** Returns the amount that a client-java quantity holds. */
    public static Amount of(Quantity quantity) {
        return new Amount(
                quantity.getNumber(),
                switch (quantity.getFormat()) {
                    case BINARY_SI -> Notation.BINARY;
                    case DECIMAL_SI -> Notation.DECIMAL;
                    case DECIMAL_EXPONENT -> Notation.EXPONENT;
                });
    }

    /** Returns a number of thousandths, as CPU is counted. */
    public static Amount ofMillis(long millis) {
        return new Amount(BigDecimal.valueOf(millis, 3), Notation.DECIMAL);
    }

    /** Returns a number of bytes, printed with binary suffixes such as {@code Mi}. */
    public static Amount ofBytes(long bytes) {
        return new Amount(BigDecimal.valueOf(bytes), Notation.BINARY);
    }

    /**
     * Parses a quantity.
     *
     * @throws IllegalArgumentException if the text is not one
     */
    public static Amount parse(String text) {
        Matcher match = SYNTAX.matcher(text.strip());
        checkArgument(match.matches(), "\"%s\" is not a quantity such as 250m, 2 or 1Gi", text);
        Amount amount = of(match);
        // A larger one would print in a form that is not read back.
        checkArgument(amount.value.precision() - amount.value.scale() <= 100, "the quantity \"%s\" is too large", text);
        return amount;
    }

    private static Amount of(Matcher match) {
        BigDecimal number = new BigDecimal(match.group(1));
        if (match.group(2) != null) {
            BigInteger unit = BigInteger.ONE.shiftLeft(10 * BINARY_PREFIXES.indexOf(match.group(2)));
            return new Amount(number.multiply(new BigDecimal(unit)), Notation.BINARY);
        }
        if (match.group(4) != null) {
            return new Amount(number.scaleByPowerOfTen(Integer.parseInt(match.group(4))), Notation.EXPONENT);
        }
        int exponent = match.group(3) == null ? 0 : NANO + 3 * DECIMAL_PREFIXES.indexOf(match.group(3));
        return new Amount(number.scaleByPowerOfTen(exponent), Notation.DECIMAL);
    }

    /** Returns the exact value. */
    public BigDecimal value() {
        return value;
    }

    /**
     * Returns the value rounded away from zero to a whole number.
     *
     * @throws ArithmeticException if that does not fit a long
     */
    public long units() {
        return value.setScale(0, RoundingMode.UP).longValueExact();
    }

    /**
     * Returns the value in thousandths, rounded away from zero.
     *
     * @throws ArithmeticException if that does not fit a long
     */
    public long millis() {
        return value.movePointRight(3).setScale(0, RoundingMode.UP).longValueExact();
    }

    /** Returns whether the value is zero. */
    public boolean isZero() {
        return value.signum() == 0;
    }

    /** Returns the sum, in this amount's notation unless this is zero. */
    public Amount plus(Amount other) {
        return new Amount(value.add(other.value), isZero() ? other.notation : notation);
    }

    /** Returns the difference, in this amount's notation unless this is zero. */
    public Amount minus(Amount other) {
        return new Amount(value.subtract(other.value), isZero() ? other.notation : notation);
    }

    /** Returns the amount as client-java's models hold it. */
    public Quantity toQuantity() {
        return new Quantity(
                value,
                switch (notation) {
                    case BINARY -> Quantity.Format.BINARY_SI;
                    case DECIMAL -> Quantity.Format.DECIMAL_SI;
                    case EXPONENT -> Quantity.Format.DECIMAL_EXPONENT;
                });
    }

    @Override
    public int compareTo(Amount other) {
        return value.compareTo(other.value);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Amount amount && compareTo(amount) == 0;
    }

    @Override
    public int hashCode() {
        return value.hashCode();
    }

    /** Returns the canonical form: a whole number with the largest suffix of its notation. */
    @Override
    public String toString() {
        if (isZero()) {
            return "0";
        }
        if (notation == Notation.BINARY && value.scale() <= 0 && value.abs().compareTo(BigDecimal.valueOf(1024)) >= 0) {
            BigInteger whole = value.toBigInteger();
            int steps = Math.min(whole.getLowestSetBit() / 10, BINARY_PREFIXES.length() - 1);
            return whole.shiftRight(10 * steps) + (steps == 0 ? "" : BINARY_PREFIXES.charAt(steps) + "i");
        }
        int exponent = Math.floorDiv(-value.scale(), 3) * 3;
        if (notation == Notation.EXPONENT) {
            return value.scaleByPowerOfTen(-exponent).toBigInteger() + (exponent == 0 ? "" : "e" + exponent);
        }
        int prefix = Math.min((exponent - NANO) / 3, DECIMAL_PREFIXES.length() - 1);
        BigInteger digits = value.scaleByPowerOfTen(-(NANO + 3 * prefix)).toBigInteger();
        return (digits.toString() + DECIMAL_PREFIXES.charAt(prefix)).strip();
    }
}
