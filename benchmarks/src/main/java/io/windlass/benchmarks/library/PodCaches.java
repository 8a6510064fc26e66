package io.windlass.benchmarks.library;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.windlass.benchmarks.harness.Workload;
import io.windlass.benchmarks.report.Measure;
import io.windlass.benchmarks.report.Report;
import io.windlass.resource.Kinds;
import io.windlass.testkit.controlplane.ChildProcess;
import java.util.List;
import java.util.regex.MatchResult;

/** What it costs to fill a cache with pods, and how the cost of each grows when there are ten times as many. */
final class PodCaches {
    private final Contest contest;
    private final int most;

    private record Cost(double bytes, double cpuMicros) {}

    PodCaches(Contest contest, int most) {
        this.contest = contest;
        this.most = most;
    }

    void measure() {
        int few = most / 10;
        ListMultimap<Contestant, Cost> small = measure(0, few);
        ListMultimap<Contestant, Cost> large = measure(few, most);
        String growth = "Growth from " + few + " to " + most + " pods: ";
        for (Contestant side : Contestant.RIVALS) {
            for (int run = 0; run < contest.rounds.runs(); run++) {
                Cost before = small.get(side).get(run);
                Cost after = large.get(side).get(run);
                contest.add(side, Measure.cost(growth + "heap for each", "times"), after.bytes() / before.bytes());
                contest.add(
                        side, Measure.cost(growth + "CPU for each", "times"), after.cpuMicros() / before.cpuMicros());
            }
        }
    }

    private ListMultimap<Contestant, Cost> measure(int existing, int count) {
        contest.observer.create(Kinds.POD, count - existing, i -> Workload.pod(contest.namespace, existing + i));
        ListMultimap<Contestant, Cost> costs = ArrayListMultimap.create();
        contest.rounds.alternate(List.of(Contestant.values()), side -> {
            Cost cost = fill(side, count);
            costs.put(side, cost);
            boolean trimmed = side == Contestant.WINDLASS_TRIMMED;
            String name = count + " cached pods" + (trimmed ? ", trimmed to node and phase" : "");
            Measure heap = count == most && !trimmed
                    ? Measure.cost(name + ": heap for each", "bytes", 0.5)
                    : Measure.cost(name + ": heap for each", "bytes");
            contest.add(side, heap, cost.bytes());
            contest.add(side, Measure.cost(name + ": CPU for each", "µs"), cost.cpuMicros());
        });
        return costs;
    }

    private Cost fill(Contestant side, int count) {
        // A full collection then leaves no dead space. A peer starts with the heap that it needs, or it would spend its
        // time growing the daemons' small one.
        String compacting = "-XX:MarkSweepAlwaysCompactCount=1";
        List<String> options = side.title.equals(Report.OURS) ? List.of(compacting) : List.of(compacting, "-Xms3g");
        try (ChildProcess process = contest.start(side, options, "cache", "")) {
            MatchResult result = Contest.await(process, Contestant.CACHED);
            checkState(Integer.parseInt(result.group(1)) == count, "%s did not cache every pod", side);
            return new Cost(
                    Double.parseDouble(result.group(2)) / count, 1000 * Double.parseDouble(result.group(3)) / count);
        }
    }
}
