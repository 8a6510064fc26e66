package io.windlass.operator.inventory;

import java.util.Arrays;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What an image tag says about the release of KubeVirt in the image. */
public final class Release {
    /** The one release that there is an inventory for. */
    public static final String SUPPORTED = "v1.9.0";

    private static final Pattern NUMBERED = Pattern.compile("v?(\\d{1,9}(?:\\.\\d{1,9})*)([-_+].*)?");

    private Release() {}

    /** Returns whether the tag has the supported release's number, with or without a suffix. */
    public static boolean isSupported(String tag) {
        Matcher numbered = NUMBERED.matcher(tag);
        return numbered.matches() && SUPPORTED.equals("v" + numbered.group(1));
    }

    /** Returns whether the tag names another release. One such as {@code devel} names none, and is taken on trust. */
    public static boolean isOther(String tag) {
        return NUMBERED.matcher(tag).matches() && !isSupported(tag);
    }

    /** Returns whether going from one tag to the other may bring newer components. In doubt it does. */
    public static boolean isUpgrade(String from, String to) {
        Matcher old = NUMBERED.matcher(from);
        Matcher next = NUMBERED.matcher(to);
        if (from.isEmpty() || !old.matches() || !next.matches()) {
            return !from.isEmpty();
        }
        int order = Arrays.compare(numbers(next), numbers(old));
        // A release comes after its own candidates, which have a suffix.
        Comparator<String> suffixes = Comparator.nullsLast(Comparator.naturalOrder());
        return (order != 0 ? order : suffixes.compare(next.group(2), old.group(2))) > 0;
    }

    private static int[] numbers(Matcher tag) {
        return Arrays.stream(tag.group(1).split("\\."))
                .mapToInt(Integer::parseInt)
                .toArray();
    }
}
