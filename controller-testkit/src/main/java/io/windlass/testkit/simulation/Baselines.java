package io.windlass.testkit.simulation;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the controllers make in a run without faults: the measure of how many look-alikes or leftovers are meant. */
final class Baselines {
    private static final int REMEMBERED = 1024;

    private final Rules calm;
    private final Map<Variant, List<List<Offspring.Suspects>>> known = new HashMap<>();

    private record Variant(List<Integer> choices, Set<Integer> skippedSteps) {}

    Baselines(Rules rules) {
        this.calm = rules.ignoring(List.of(Check.NO_CHILD_DOUBLED, Check.NO_CHILD_ORPHANED));
    }

    /** Returns how many of the group a run of the same steps without faults has at its {@code rest}th rest. */
    int count(Plan plan, List<Integer> choices, int rest, String group) {
        Variant variant = new Variant(List.copyOf(choices), plan.skippedSteps());
        if (known.size() > REMEMBERED) {
            known.clear();
        }
        long seed = choices.isEmpty() ? 0 : plan.seed();
        List<List<Offspring.Suspects>> rests = known.computeIfAbsent(
                variant,
                unused -> new Run(calm, Plan.fixed(seed, List.of(), variant.skippedSteps()), this)
                        .play()
                        .suspects());
        return rests.stream()
                .skip(rest)
                .limit(1)
                .flatMap(List::stream)
                .filter(suspects -> suspects.group().equals(group))
                .mapToInt(suspects -> suspects.names().size())
                .sum();
    }
}
