package io.windlass.resource;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.hash.Hashing;

/**
 * Names for children that are the same on every attempt, so that the API server refuses a second copy.
 *
 * <p>These names are stored in clusters, so the function must never change.
 */
public final class Names {
    private static final int LONGEST = 63;
    private static final int HASH_LENGTH = 10;
    // No vowels, so that a hash spells no word.
    private static final String ALPHABET = "bcdfghjklmnpqrstvwxz2456789";
    private static final CharMatcher SEPARATOR = CharMatcher.anyOf("-.");

    private Names() {}

    /**
     * Returns {@code <prefix>-<hash of the parts>}. It has at most 63 characters, so it is valid as a label value too:
     * a long prefix loses its end, and keeps the start that others match on.
     *
     * @param parts what makes this child unique, such as its owner's UID and its purpose
     */
    public static String derived(String prefix, String... parts) {
        String kept = prefix.substring(0, Math.min(prefix.length(), LONGEST - HASH_LENGTH - 1));
        return SEPARATOR.trimTrailingFrom(kept) + "-" + hash(parts);
    }

    /** Returns ten characters, valid in any name, that depend only on the parts. */
    public static String hash(String... parts) {
        long bits = Hashing.sha256().hashString(String.join("\0", parts), UTF_8).asLong() >>> 1;
        StringBuilder hash = new StringBuilder();
        for (int i = 0; i < HASH_LENGTH; i++, bits /= ALPHABET.length()) {
            hash.append(ALPHABET.charAt((int) (bits % ALPHABET.length())));
        }
        return hash.toString();
    }
}
