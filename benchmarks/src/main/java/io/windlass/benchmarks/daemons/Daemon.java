package io.windlass.benchmarks.daemons;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.benchmarks.harness.Rounds;
import io.windlass.benchmarks.harness.Usage;
import io.windlass.benchmarks.report.Measure;
import io.windlass.testkit.controlplane.Account;
import io.windlass.testkit.controlplane.AuditLog;
import io.windlass.testkit.controlplane.ChildProcess;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A running replica under measurement, and the account by which the audit log tells its requests. */
record Daemon(Arena arena, Side side, Account account, ChildProcess process) {
    /** Longer than any pause between the writes that one storm causes. */
    private static final Duration QUIET = Duration.ofSeconds(3);

    /** Waits for a future, and fails at once if the replica has ended. */
    @CanIgnoreReturnValue
    <T> T await(CompletableFuture<T> future) {
        return Rounds.await(process, future);
    }

    /** Waits until the replica has stopped writing, since events are written in the background and they count. */
    Writes writesOnceQuiet(AuditLog since) {
        AuditLog recent;
        do {
            recent = arena.plane.audit().fromNow();
            Uninterruptibles.sleepUninterruptibly(QUIET);
        } while (Writes.of(recent, account).count() > 0);
        return Writes.of(since, account);
    }

    Usage usage() {
        return Usage.of(process);
    }

    void report(Measure measure, double value) {
        arena.rounds.report().add(side.name(), measure, value);
    }

    /** Reports the writes for each of this many objects, and shows what they were. */
    void report(Measure measure, Writes writes, int objects) {
        report(measure, (double) writes.count() / objects);
        System.err.print(writes.describe(objects));
    }
}
