package io.windlass.testkit.fake;

import io.windlass.controller.Attempt;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.resource.Kind;
import java.util.List;

/**
 * What one reconcile did.
 *
 * @param writes what the cluster accepted from it, in order
 * @param events what it recorded, in order
 */
public record Outcome(Attempt attempt, List<Write> writes, List<Event> events) {
    /**
     * Returns what the reconciler returned.
     *
     * @throws AssertionError if it threw, or was not called
     */
    public Result result() {
        if (attempt instanceof Attempt.Returned returned) {
            return returned.result();
        }
        throw new AssertionError(
                "the reconciler did not return: " + attempt,
                attempt instanceof Attempt.Threw threw ? threw.exception() : null);
    }

    /**
     * Returns what the reconciler threw.
     *
     * @throws AssertionError if it threw nothing
     */
    public Exception exception() {
        if (attempt instanceof Attempt.Threw threw) {
            return threw.exception();
        }
        throw new AssertionError("the reconciler did not throw: " + attempt);
    }

    /** Returns each write as a line such as {@code create pods default/web}. */
    public List<String> summary() {
        return writes.stream().map(Write::toString).toList();
    }

    /** Returns the objects of this kind that it created, as they were first stored. */
    public <T> List<T> created(Kind<T> kind) {
        return writes.stream()
                .filter(write -> write.before().isEmpty())
                .flatMap(write -> write.after(kind).stream())
                .toList();
    }
}
