package io.windlass.json;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** Times as Kubernetes writes them. */
final class Timestamps {
    private static final String LAYOUT = "0000-00-00T00:00:00Z";

    private Timestamps() {}

    /** Nearly every time has the one layout, and reading that directly is many times quicker than a formatter. */
    static Instant parse(String text) {
        if (hasUsualLayout(text)) {
            try {
                return LocalDateTime.of(
                                digits(text, 0, 4),
                                digits(text, 5, 7),
                                digits(text, 8, 10),
                                digits(text, 11, 13),
                                digits(text, 14, 16),
                                digits(text, 17, 19))
                        .toInstant(ZoneOffset.UTC);
            } catch (DateTimeException outOfRange) {
                // The formatter below says which part is wrong.
            }
        }
        return OffsetDateTime.parse(text).toInstant();
    }

    static String format(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    private static boolean hasUsualLayout(String text) {
        if (text.length() != LAYOUT.length()) {
            return false;
        }
        for (int i = 0; i < LAYOUT.length(); i++) {
            char c = text.charAt(i);
            if (LAYOUT.charAt(i) == '0' ? c < '0' || c > '9' : c != LAYOUT.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    private static int digits(String text, int from, int to) {
        return Integer.parseInt(text, from, to, 10);
    }
}
