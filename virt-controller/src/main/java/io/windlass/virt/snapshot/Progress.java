package io.windlass.virt.snapshot;

import com.google.common.base.Strings;
import io.windlass.controller.Blocked;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.core.VirtConditions;
import io.windlass.resource.Conditions;
import io.windlass.virt.status.KnownPhrases;
import java.time.Instant;
import java.util.List;

/** The conditions that snapshots, restores and clones share. KubeVirt's tools show their reasons as prose. */
public record Progress(boolean isProgressing, boolean isReady, String reason, String message) {
    public static final String PROGRESSING = "Progressing";

    public static Progress working(String what) {
        return new Progress(true, false, what, "");
    }

    public static Progress blocked(Blocked blocked) {
        return new Progress(false, false, blocked.reason(), blocked.message());
    }

    /** Returns the conditions with {@code Progressing} and {@code Ready} set. */
    public List<VirtCondition> setIn(List<VirtCondition> conditions, Instant now) {
        List<VirtCondition> updated =
                Conditions.set(conditions, VirtCondition.of(PROGRESSING, isProgressing, reason, message), now);
        return Conditions.set(updated, VirtCondition.of(VirtConditions.READY, isReady, reason, message), now);
    }

    /** Returns the conditions of an operation that has failed for good. */
    public static List<VirtCondition> failed(List<VirtCondition> conditions, String why, Instant now) {
        String reason = why.startsWith(KnownPhrases.SNAPSHOT_OVERDUE) ? KnownPhrases.SNAPSHOT_OVERDUE : why;
        return Conditions.set(
                new Progress(false, false, "Operation failed", why).setIn(conditions, now),
                VirtCondition.of(VirtConditions.FAILURE, true, reason, why),
                now);
    }

    /** Returns the block in the words that are stored, if they differ only in how much of a quota is used. */
    public static Blocked steady(Blocked blocked, List<VirtCondition> stored) {
        return stored.stream()
                .filter(blocked::isShownBy)
                .findFirst()
                .map(shown -> new Blocked(
                        blocked.reason(), Strings.nullToEmpty(shown.message()), blocked.needsRetry(), blocked.cause()))
                .orElse(blocked);
    }
}
