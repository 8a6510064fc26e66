package io.windlass.operator.lifecycle;

import io.windlass.client.ApiException;
import io.windlass.client.RefusedException.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Something in the cluster that keeps the operator from going on, and that a person may have to move. */
final class Obstacle extends RuntimeException {
    private static final long serialVersionUID = 1;

    Obstacle(String message) {
        super(message);
    }

    /** Describes a refusal that will come again. Any other failure is thrown on, since a retry settles it. */
    static Obstacle of(String attempt, ApiException failure) {
        // The server answers the last two with 500, which says nothing of their nature.
        boolean lasts =
                Stream.of(Reason.FORBIDDEN, Reason.INVALID, Reason.NOT_FOUND).anyMatch(failure::is)
                        || failure.detail().contains("failed calling webhook")
                        || failure.detail().contains("failed to create typed patch object");
        if (!lasts) {
            throw failure;
        }
        return new Obstacle(attempt + ": " + failure.detail());
    }

    /** Acts on every item, whatever is in the way of the others, and then throws what was. */
    static <T> void forEach(List<T> items, Consumer<T> action) {
        List<String> met = new ArrayList<>();
        for (T item : items) {
            try {
                action.accept(item);
            } catch (Obstacle e) {
                met.add(String.valueOf(e.getMessage()));
            }
        }
        if (!met.isEmpty()) {
            throw new Obstacle(some(met));
        }
    }

    /** Joins the first few, since a condition's message is read in a terminal. */
    static String some(List<String> items) {
        int shown = Math.min(items.size(), 3);
        return String.join("; ", items.subList(0, shown)) + (items.size() > shown ? "; and more" : "");
    }
}
