package io.windlass.resource;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Functions over lists of conditions. They keep the order, and leave the times alone where nothing else changes. */
public final class Conditions {
    private Conditions() {}

    /** Returns the condition of this type. */
    public static <C extends Condition<C>> Optional<C> find(List<C> conditions, String type) {
        return conditions.stream()
                .filter(condition -> type.equals(condition.type()))
                .findFirst();
    }

    /** Returns whether the condition of this type is there and true. */
    public static <C extends Condition<C>> boolean isTrue(List<C> conditions, String type) {
        return find(conditions, type).filter(Condition::isTrue).isPresent();
    }

    /** Returns the list with {@code wanted} in it. Its transition time moves only if its status does. */
    public static <C extends Condition<C>> List<C> set(List<C> conditions, C wanted, Instant now) {
        C old = find(conditions, wanted.type()).orElse(null);
        if (old != null && old.stamped(now, now).equals(wanted.stamped(now, now))) {
            return conditions;
        }
        Instant since = old != null && wanted.status().equals(old.status()) ? old.lastTransitionTime() : null;
        return put(conditions, wanted.stamped(now, requireNonNullElse(since, now)));
    }

    /** Returns the list with {@code condition} in it exactly as given, as when it mirrors another object's. */
    public static <C extends Condition<C>> List<C> put(List<C> conditions, C condition) {
        if (find(conditions, condition.type()).isEmpty()) {
            return Stream.concat(conditions.stream(), Stream.of(condition)).toList();
        }
        return conditions.stream()
                .map(old -> condition.type().equals(old.type()) ? condition : old)
                .toList();
    }

    /** Returns the list without the condition of this type. */
    public static <C extends Condition<C>> List<C> remove(List<C> conditions, String type) {
        return conditions.stream()
                .filter(condition -> !type.equals(condition.type()))
                .toList();
    }
}
