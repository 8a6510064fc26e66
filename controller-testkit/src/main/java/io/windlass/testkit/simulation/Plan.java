package io.windlass.testkit.simulation;

import com.google.common.collect.ImmutableSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Decides which fault strikes where. A first run draws from its seed and notes each strike; a rerun is given a list.
 *
 * <p>A strike is addressed by what it hits, such as the second pod creation since the third step, and not by its place
 * in a stream of random numbers. So taking one away leaves the others where they were, which is what lets runs shrink.
 */
final class Plan {
    private static final List<Double> RATES = List.of(0.02, 0.06, 0.15, 0.3);
    private static final int MOST_OF_ONE_FAULT = 12;
    private static final int MOST_OUTAGES = 3;
    private static final ImmutableSet<Fault> OUTAGES =
            ImmutableSet.of(Fault.CRASH, Fault.LEADER_CHANGE, Fault.FROZEN_LEADER, Fault.RECREATION);

    private final long seed;
    private final Set<Integer> skippedSteps;
    private final Map<Site, Strike> given = new HashMap<>();
    private final Set<Fault> enabled = EnumSet.noneOf(Fault.class);
    private final SplittableRandom random;
    private final double rate;
    private final Map<String, Integer> visits = new HashMap<>();
    private final List<Strike> struck = new ArrayList<>();
    private int step = -1;
    private boolean paused;

    /** The {@code visit}th time that a place is passed since the scenario reached {@code step}. */
    record Site(int step, String place, int visit) {}

    record Strike(Site site, Fault fault, Duration length) {}

    private Plan(long seed, Set<Integer> skippedSteps) {
        this.seed = seed;
        this.skippedSteps = skippedSteps;
        this.random = new SplittableRandom(seed);
        this.rate = RATES.get(random.nextInt(RATES.size()));
    }

    /** With only some faults in a run, those that hide a bug are often absent when those that show it strike. */
    static Plan drawn(long seed, List<Fault> faults) {
        Plan plan = new Plan(seed, Set.of());
        for (Fault fault : Fault.values()) {
            boolean chosen = plan.random.nextDouble() < (fault == Fault.EARLY_STEP ? 0.8 : 0.5);
            if (chosen && faults.contains(fault)) {
                plan.enabled.add(fault);
            }
        }
        return plan;
    }

    static Plan fixed(long seed, List<Strike> strikes, Set<Integer> skippedSteps) {
        Plan plan = new Plan(seed, skippedSteps);
        strikes.forEach(strike -> plan.given.put(strike.site(), strike));
        return plan;
    }

    long seed() {
        return seed;
    }

    Set<Integer> skippedSteps() {
        return skippedSteps;
    }

    List<Strike> struck() {
        return List.copyOf(struck);
    }

    void reach(int index) {
        step = index;
        visits.clear();
        paused = false;
    }

    /** Lets nothing strike until the next step is reached. */
    void pause() {
        paused = true;
    }

    /** Returns what strikes at this visit of the place, if anything. {@code weight} scales the run's rate. */
    @Nullable
    Strike at(String place, double weight, List<Fault> possible) {
        if (paused || (enabled.isEmpty() && given.isEmpty())) {
            return null;
        }
        Site site = new Site(step, place, visits.merge(place, 1, Integer::sum));
        Strike strike = enabled.isEmpty() ? given.get(site) : draw(site, weight, possible);
        if (strike == null || !possible.contains(strike.fault())) {
            return null;
        }
        struck.add(strike);
        return strike;
    }

    private @Nullable Strike draw(Site site, double weight, List<Fault> possible) {
        if (random.nextDouble() >= Math.min(0.7, rate * weight)) {
            return null;
        }
        List<Fault> candidates = possible.stream().filter(this::hasBudget).toList();
        if (candidates.isEmpty()) {
            return null;
        }
        Fault fault = candidates.get(random.nextInt(candidates.size()));
        return new Strike(site, fault, fault.length(random.nextDouble()));
    }

    private boolean hasBudget(Fault fault) {
        return enabled.contains(fault)
                && struck.stream().filter(strike -> strike.fault() == fault).count()
                        < (OUTAGES.contains(fault) ? MOST_OUTAGES : MOST_OF_ONE_FAULT);
    }
}
