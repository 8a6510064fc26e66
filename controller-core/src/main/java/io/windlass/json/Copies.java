package io.windlass.json;

/**
 * Copies the arrays that trees are made of. {@code clone} and {@code Arrays.copyOf} call into the VM unless the
 * optimising compiler has been at them, and every edit of a tree copies.
 */
final class Copies {
    private Copies() {}

    /** Returns a copy that is cut, or padded with null, to this length. */
    static String[] of(String[] keys, int length) {
        String[] copy = new String[length];
        System.arraycopy(keys, 0, copy, 0, Math.min(length, keys.length));
        return copy;
    }

    /** Returns a copy that is cut, or padded with null, to this length. */
    static Json[] of(Json[] values, int length) {
        Json[] copy = new Json[length];
        System.arraycopy(values, 0, copy, 0, Math.min(length, values.length));
        return copy;
    }
}
