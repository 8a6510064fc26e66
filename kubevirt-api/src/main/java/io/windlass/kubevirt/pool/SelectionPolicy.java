package io.windlass.kubevirt.pool;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Longs;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.json.JsonView;
import io.windlass.kubevirt.k8s.Fields;
import io.windlass.resource.Metadata;
import io.windlass.resource.Selector;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Which of a pool's VMs are chosen, and in what order. */
public record SelectionPolicy(JsonObject json) implements JsonView {
    /**
     * Returns the order. Even {@code Random} is the same on every call, so that a deletion of unknown outcome is
     * repeated on the same VM and not on a second one. It begins with the youngest, so that a VM which a late create
     * brought back goes again, and not one that holds somebody's work.
     *
     * @throws IllegalArgumentException if the policy is not a known one
     */
    public Comparator<PoolMember> order() {
        Comparator<PoolMember> ascending = Comparator.comparingLong(PoolMember::index);
        Comparator<PoolMember> oldest = Comparator.comparing(
                        (PoolMember vm) -> vm.metadata().creationTimestamp())
                .thenComparing(ascending);
        return switch (json.string("sortPolicy")) {
            case "AscendingOrder" -> ascending;
            case "DescendingOrder" -> ascending.reversed();
            case "Oldest" -> oldest;
            case "Newest" -> oldest.reversed();
            case "Random", "" ->
                Comparator.comparing((PoolMember vm) -> vm.metadata().creationTimestamp())
                        .reversed()
                        .thenComparing(vm -> vm.metadata().uid());
            default ->
                throw new IllegalArgumentException("sortPolicy is " + json.string("sortPolicy")
                        + ", which is none of AscendingOrder, DescendingOrder, Oldest, Newest and Random");
        };
    }

    /**
     * Returns the test of the selectors, which look at the labels and the node selector of a VM's VMI template.
     *
     * @throws IllegalArgumentException if a selector is not valid
     */
    public Predicate<PoolMember> selection() {
        JsonObject selectors = json.object("selectors");
        Selector labels = Selector.of(selectors.object("labelSelector"));
        Predicate<Map<String, String>> nodes = selectors.array("nodeSelectorRequirementMatcher").objects().stream()
                .map(SelectionPolicy::requirement)
                .reduce(any -> true, Predicate::and);
        return vm -> labels.matches(Metadata.of(vm.vmiTemplate()))
                && nodes.test(Fields.strings(vm.vmiTemplate().object("spec", "nodeSelector")));
    }

    private static Predicate<Map<String, String>> requirement(JsonObject term) {
        int sign = Map.of("Gt", 1, "Lt", -1).getOrDefault(term.string("operator"), 0);
        if (sign == 0) {
            return Selector.of(JsonObject.EMPTY.with("matchExpressions", JsonArray.of(term)))::matches;
        }
        List<String> values = term.array("values").strings();
        checkArgument(
                values.size() == 1 && Longs.tryParse(values.get(0)) != null,
                "the operator %s takes one whole number, not %s",
                term.string("operator"),
                values);
        long limit = Long.parseLong(values.get(0));
        return labels -> Optional.ofNullable(labels.get(term.string("key")))
                .map(Longs::tryParse)
                .filter(value -> Long.compare(value, limit) == sign)
                .isPresent();
    }
}
