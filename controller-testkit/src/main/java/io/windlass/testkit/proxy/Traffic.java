package io.windlass.testkit.proxy;

import static com.google.common.base.Preconditions.checkArgument;

import io.windlass.resource.Kind;
import io.windlass.resource.ResourceType;
import java.util.List;
import java.util.function.Predicate;

/** Chooses the requests that a fault strikes. Immutable. */
public final class Traffic {
    /** Every request. */
    public static final Traffic ALL = new Traffic(target -> true, Integer.MAX_VALUE);

    private static final List<String> VERBS = List.of("get", "list", "watch", "create", "update", "patch", "delete");

    private final Predicate<Target> test;
    private final int limit;

    private Traffic(Predicate<Target> test, int limit) {
        this.test = test;
        this.limit = limit;
    }

    /** Returns the requests for this kind and its subresources. */
    public static Traffic to(Kind<?> kind) {
        ResourceType type = kind.resource();
        return ALL.and(
                target -> target.group().equals(type.group()) && target.plural().equals(type.plural()));
    }

    /** Returns the requests that create an object of this kind. */
    public static Traffic creating(Kind<?> kind) {
        return to(kind).verbs("create").subresource("");
    }

    /** Keeps those with one of these verbs, as RBAC names them. */
    public Traffic verbs(String... verbs) {
        List<String> wanted = List.of(verbs);
        checkArgument(VERBS.containsAll(wanted), "%s are not all among the verbs %s", wanted, VERBS);
        return and(target -> wanted.contains(target.verb()));
    }

    /** Keeps those that ask for a change. */
    public Traffic writes() {
        return verbs("create", "update", "patch", "delete");
    }

    /** Keeps those for this subresource, or for the object itself if the name is empty. */
    public Traffic subresource(String name) {
        return and(target -> target.subresource().equals(name));
    }

    /** Keeps only the first few. */
    public Traffic first(int count) {
        checkArgument(count > 0, "the count must be positive");
        return new Traffic(test, count);
    }

    private Traffic and(Predicate<Target> more) {
        return new Traffic(test.and(more), limit);
    }

    boolean covers(Target target, int struckSoFar) {
        return struckSoFar < limit && test.test(target);
    }
}
