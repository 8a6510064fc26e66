package io.windlass.benchmarks.library;

import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.benchmarks.harness.Usage;
import io.windlass.benchmarks.harness.Workload;
import io.windlass.benchmarks.report.Measure;
import io.windlass.benchmarks.report.Report;
import io.windlass.testkit.controlplane.ChildProcess;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** What it costs to fill a cache with running pods. */
final class PodCaches {
    private final Contest contest;
    private final int count;

    PodCaches(Contest contest, int count) {
        this.contest = contest;
        this.count = count;
        contest.observer.forEach(count, i -> new Workload(contest.namespace, i).run(contest.observer.client()));
    }

    /** Measures the heap and the CPU for each pod, beside the Java libraries. */
    void measureEach() {
        contest.rounds.alternate(List.of(Contestant.values()), side -> {
            // A full collection then leaves no dead space. A peer starts with the heap that it needs, or it would spend
            // its time growing the daemons' small one.
            String compacting = "-XX:MarkSweepAlwaysCompactCount=1";
            List<String> options = side.title.equals(Report.OURS) ? List.of(compacting) : List.of(compacting, "-Xms3g");
            try (ChildProcess process = contest.start(side, options, "cache", "")) {
                MatchResult result = awaitAll(process, Contestant.CACHED);
                String name = count + " cached pods"
                        + (side == Contestant.WINDLASS_TRIMMED ? ", trimmed to node and phase" : "");
                contest.add(
                        side,
                        Measure.cost(name + ": heap for each", "bytes"),
                        Double.parseDouble(result.group(2)) / count);
                contest.add(
                        side,
                        Measure.cost(name + ": CPU for each", "µs"),
                        1000 * Double.parseDouble(result.group(3)) / count);
            }
        });
    }

    /** Measures the whole process, since a heap cannot be compared across languages. */
    void measureBeside(String peer) {
        contest.rounds.alternate(List.of(Report.OURS, Contest.PEER), side -> {
            try (ChildProcess process = side.equals(Report.OURS)
                    ? contest.start(Contestant.WINDLASS, List.of(), "hold", "")
                    : contest.startPeer(peer, "hold", "")) {
                awaitAll(process, Contestant.HOLDING);
                contest.addBesidePeer(side, "Caching " + count + " pods", Usage.of(process));
            }
        });
    }

    @CanIgnoreReturnValue
    private MatchResult awaitAll(ChildProcess process, Pattern line) {
        MatchResult result = Contest.await(process, line);
        checkState(
                Integer.parseInt(result.group(1)) == count, "only %s of %s pods were cached", result.group(1), count);
        return result;
    }
}
