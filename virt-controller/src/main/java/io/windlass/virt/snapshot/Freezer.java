package io.windlass.virt.snapshot;

import com.google.common.collect.Comparators;
import io.windlass.client.ApiException;
import io.windlass.client.RefusedException;
import io.windlass.client.RefusedException.Reason;
import io.windlass.controller.Blocked;
import io.windlass.controller.Context;
import io.windlass.events.Event;
import io.windlass.kubevirt.snapshot.FreezeState;
import io.windlass.kubevirt.snapshot.SnapshotMarks;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import io.windlass.kubevirt.snapshot.VmSnapshotContent;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Freezes and thaws the guest of one snapshot. Every freeze has an end that virt-launcher enforces by itself, and that
 * end is on the content before the request is sent.
 */
record Freezer(SnapshotObservation seen, Context<VmSnapshot> context, VirtApi api) {
    static final String FREEZE_FAILED = "FreezeFailed";

    /** How long past the end of a freeze a failing thaw is still tried. */
    private static final Duration THAW_PATIENCE = Duration.ofSeconds(30);

    /** What the agent says if Windows has thawed by itself, which it does after ten seconds. */
    private static final String WINDOWS_GAVE_UP = "fsfreeze is limited";

    /**
     * Freezes the guest if its agent can. Once some disks are cut, a second freeze would not match them, so none is
     * made.
     */
    void freeze() {
        Optional<Instant> running = content().frozenUntil().filter(until -> until.isAfter(seen.now()));
        boolean tooLate = running.isEmpty()
                && content().frozenUntil().isPresent()
                && !seen.volumeSnapshots().isEmpty();
        if (tooLate || seen.guest().filter(FreezeState::isReachable).isEmpty()) {
            return;
        }
        Instant until = running.or(seen::deadline).orElse(seen.now().plus(VmSnapshot.Spec.USUAL_DEADLINE));
        endAt(until);
        try {
            api.freeze(context, seen.vmKey(), Duration.between(context.now(), until));
        } catch (ApiException e) {
            // A freeze that fails may have frozen some file systems, and one that times out all of them.
            if (seen.volumeSnapshots().isEmpty()) {
                // The freeze's error is the one to show. The thaw is tried again with every later step.
                Optional<Blocked> unused = Blocked.attempt("ThawFailed", this::abort);
            }
            throw failure(FREEZE_FAILED, e);
        }
    }

    /** Thaws the guest before its disks are all cut, so that it does not stay frozen through the retries. */
    void abort() {
        if (content().frozenUntil().isPresent()) {
            endAt(context.now());
        }
        thaw();
    }

    /**
     * Thaws the guest, whoever froze it: KubeVirt's own controller keeps no record of its freezes. A thaw that keeps
     * failing is given up after the launcher's timer, since the lock keeps the user from restarting the guest.
     */
    void thaw() {
        Optional<Instant> until = content().frozenUntil();
        if (seen.guest()
                .filter(guest -> guest.isReachable()
                        || (guest.isRunning() && !guest.isPaused() && (guest.isFrozen() || until.isPresent())))
                .isEmpty()) {
            return;
        }
        try {
            api.thaw(context, seen.vmKey());
        } catch (ApiException e) {
            if (e.detail().contains(WINDOWS_GAVE_UP)) {
                endAt(Instant.EPOCH);
            } else if (context.now().isBefore(launcherThawsBy().plus(THAW_PATIENCE))) {
                throw failure("ThawFailed", e);
            } else {
                context.requireLeading();
                context.record(
                        Event.warning("ThawFailed", "The thaw is left to virt-launcher's timer: " + e.getMessage()));
            }
        }
    }

    private Instant launcherThawsBy() {
        Instant standard =
                seen.deadline().orElse(content().metadata().creationTimestamp().plus(VmSnapshot.Spec.USUAL_DEADLINE));
        return Comparators.max(standard, content().frozenUntil().orElse(standard));
    }

    private void endAt(Instant until) {
        context.updateMetadata(
                VmSnapshotContent.KIND,
                content(),
                metadata -> metadata.withAnnotation(SnapshotMarks.FROZEN_UNTIL, Long.toString(until.toEpochMilli())));
    }

    private VmSnapshotContent content() {
        VmSnapshotContent observed = seen.content().orElseThrow();
        return context.get(VmSnapshotContent.KIND, observed.metadata().key()).orElse(observed);
    }

    /** virt-api answers 500 for whatever the agent refuses, so unlike other server errors that is shown to the user. */
    private static RuntimeException failure(String reason, ApiException e) {
        boolean isAnswer = e instanceof RefusedException
                ? !e.is(Reason.NOT_LEADING) && !e.is(Reason.UNREACHABLE) && !e.is(Reason.THROTTLED)
                : e.detail().startsWith("the server answered");
        return isAnswer ? new Blocked(reason, e.getMessage(), true, e).exception() : e;
    }
}
