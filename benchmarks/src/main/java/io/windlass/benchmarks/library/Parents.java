package io.windlass.benchmarks.library;

import static com.google.common.base.Preconditions.checkState;

import io.windlass.benchmarks.harness.Rounds;
import io.windlass.benchmarks.harness.Usage;
import io.windlass.benchmarks.report.Measure;
import io.windlass.cache.CacheOptions;
import io.windlass.client.Selection;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.Selector;
import io.windlass.testkit.controlplane.ChildProcess;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What controllers of a custom resource cost, and how soon they turn to news. */
final class Parents {
    private static final Kind<JsonObject> PARENTS = WindlassLibrary.PARENTS.raw();
    private static final String CRD = """
            apiVersion: apiextensions.k8s.io/v1
            kind: CustomResourceDefinition
            metadata: {name: parents.bench.example.com}
            spec:
              group: bench.example.com
              scope: Namespaced
              names: {kind: Parent, plural: parents}
              versions:
              - name: v1
                served: true
                storage: true
                subresources: {status: {}}
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
            """;

    private final Contest contest;
    private int made;
    private int runs;

    Parents(Contest contest) {
        this.contest = contest;
        contest.plane().installCrds(Yaml.objects(CRD));
    }

    /** Measures the CPU from a process's start until each of this many parents has its child and its status. */
    void converge(int count, @Nullable String peer) {
        growTo(count);
        Measure cpu = Measure.cost("CPU to converge " + count + " parents", "s", 0.5);
        String load = "Converging " + count + " parents";
        List<Runnable> sides = new ArrayList<>();
        for (Contestant side : Contestant.RIVALS) {
            sides.add(() -> {
                Usage usage = converge(side.title, count, run -> contest.start(side, List.of(), "converge", run));
                contest.add(side, cpu, usage.cpuMillis() / 1000);
                if (side == Contestant.WINDLASS) {
                    contest.addBesidePeer(side.title, load, usage);
                }
            });
        }
        if (peer != null) {
            sides.add(() -> contest.addBesidePeer(
                    Contest.PEER,
                    load,
                    converge(Contest.PEER, count, run -> contest.startPeer(peer, "converge", run))));
        }
        contest.rounds.alternate(sides, Runnable::run);
    }

    private Usage converge(String side, int count, Function<String, ChildProcess> start) {
        String run = "run" + ++runs;
        CompletableFuture<Long> converged = contest.observer.when(
                PARENTS,
                CacheOptions.STANDARD,
                count,
                parent -> parent.object("status").string("run").equals(run));
        Usage usage;
        try (ChildProcess process = start.apply(run)) {
            Rounds.await(process, converged);
            usage = Usage.of(process);
        }
        Selection children = Selection.in(contest.namespace).labelled(Selector.of(Map.of(Library.RUN_LABEL, run)));
        int found = contest.observer
                .client()
                .list(Kinds.CONFIG_MAP.raw(), children.onlyMetadata())
                .size();
        checkState(found == count, "%s made %s children for %s parents", side, found, count);
        return usage;
    }

    /** Creates a parent as a controller begins on a first list of this many, and measures how long it waits. */
    void overtake(int backlog) {
        growTo(backlog);
        Measure wait = Measure.cost("Wait of a fresh change behind " + made + " keys", "s", 0.1);
        JsonObject fresh = parent(Contestant.FRESH);
        contest.rounds.alternate(Contestant.RIVALS, side -> {
            try (ChildProcess process = contest.start(side, List.of(), "visit", "")) {
                Contest.await(process, Contestant.WORKING);
                Instant changed = Instant.now();
                contest.observer.client().create(PARENTS, fresh);
                Instant served =
                        Instant.parse(Contest.await(process, Contestant.SERVED).group(1));
                contest.add(side, wait, Duration.between(changed, served).toNanos() / 1e9);
            }
            contest.observer.client().delete(PARENTS, ObjectKey.of(fresh));
        });
    }

    private void growTo(int count) {
        int first = made;
        made = Math.max(first, count);
        contest.observer.create(PARENTS, made - first, i -> parent("parent-" + (first + i)));
    }

    private JsonObject parent(String name) {
        return JsonObject.EMPTY
                .with("metadata", Metadata.named(contest.namespace, name).json())
                .edit("spec", spec -> spec.with("value", name));
    }
}
