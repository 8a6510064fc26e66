package io.windlass.cdi.cluster;

import com.google.common.base.Ascii;
import io.windlass.client.RefusedException;
import io.windlass.kubevirt.cdi.CdiReasons;
import java.time.Duration;
import java.util.Set;
import java.util.regex.Pattern;

/** Why a volume is not moving. The message is cleared of secrets and cut to fit an annotation. */
public record Hold(String reason, String message) {
    /** How soon a hold is looked at again, since some of what lifts one, such as a quota, cannot be watched. */
    public static final Duration RECHECK = Duration.ofSeconds(10);

    private static final int LONGEST_MESSAGE = 2000;

    private static final Pattern SECRET = Pattern.compile(String.join(
            "|",
            "(?<=://)[^/\\s]+(?=@)", // the user and password of a URL
            "(?<=\\?)[\\w.%-]+=[^\\s\"']*", // a query, which may hold a signature
            "\\beyJ[\\w-]+\\.[\\w-]+\\.[\\w-]*", // a token
            "(?i:(?<=authorization: )[^\\r\\n\"]+)",
            "-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*"));

    private static final Set<String> ROUTINE = Set.of(
            CdiReasons.PENDING,
            CdiReasons.BOUND,
            CdiReasons.NOT_FOUND,
            CdiReasons.CREATING_SCRATCH,
            CdiReasons.POD_TERMINATING,
            CdiReasons.SCRATCH_REQUIRED,
            CdiReasons.COMPLETED,
            CdiReasons.AWAITING_CONFIG,
            CdiReasons.AWAITING_STORAGE,
            CdiReasons.SIZE_DETECTION,
            CdiReasons.SOURCE_NOT_READY);

    public Hold {
        // Cut afterwards: half a URL would no longer look like one.
        message = Ascii.truncate(SECRET.matcher(message).replaceAll("***"), LONGEST_MESSAGE, "...");
    }

    /** Returns the hold that a refused write amounts to: a quota's, or else one of this reason. */
    public static Hold refused(String reason, RefusedException refusal) {
        boolean quota = refusal.detail().contains("exceeded quota");
        return new Hold(quota ? CdiReasons.EXCEEDED_QUOTA : reason, refusal.detail());
    }

    /** Returns whether the refusal is the cluster's verdict on the object, and not a passing fault. */
    public static boolean isVerdict(RefusedException refusal) {
        return switch (refusal.reason()) {
            case FORBIDDEN, INVALID, ALREADY_EXISTS, NOT_FOUND -> true;
            case CONFLICT, UNAUTHORIZED, EXPIRED, THROTTLED, UNREACHABLE, NOT_LEADING -> false;
        };
    }

    /** Returns whether somebody should look, as opposed to a step that merely takes time. */
    public boolean isTrouble() {
        return !message.isEmpty() && !ROUTINE.contains(reason);
    }
}
