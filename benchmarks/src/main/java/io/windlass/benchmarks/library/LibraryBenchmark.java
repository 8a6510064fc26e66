package io.windlass.benchmarks.library;

import static com.google.common.base.Preconditions.checkState;

import io.windlass.benchmarks.harness.Java;
import io.windlass.benchmarks.harness.Observer;
import io.windlass.benchmarks.harness.Rounds;
import io.windlass.benchmarks.harness.Usage;
import io.windlass.benchmarks.harness.Workload;
import io.windlass.benchmarks.report.Measure;
import io.windlass.cache.CacheOptions;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.testkit.controlplane.ChildProcess;
import io.windlass.testkit.controlplane.ControlPlane;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The library beside Java Operator SDK and client-java-extended, all with the daemons' JVM options. */
@Command(
        name = "library",
        description = "The library: heap for cached pods, CPU to converge, and the wait of a fresh change.")
public final class LibraryBenchmark implements Callable<Integer> {
    private static final List<Contestant> CONTESTANTS =
            List.of(Contestant.WINDLASS, Contestant.OPERATOR_SDK, Contestant.CLIENT_JAVA);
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

    @Mixin
    private Rounds rounds = new Rounds();

    @Option(
            names = "--pods",
            description =
                    "Pods to cache; a tenth as many are measured too. 0 leaves this out (default: ${DEFAULT-VALUE}).")
    private int pods = 50_000;

    @Option(names = "--parents", description = "Parents to converge. 0 leaves this out (default: ${DEFAULT-VALUE}).")
    private int parents = 5_000;

    @Option(
            names = "--backlog",
            description = "Keys that wait when the fresh change comes. 0 leaves this out (default: ${DEFAULT-VALUE}).")
    private int backlog = 10_000;

    @Override
    public Integer call() throws IOException {
        if (pods > 0) {
            onFreshServer(this::cache);
        }
        if (parents > 0) {
            rounds.alternate(
                    CONTESTANTS,
                    contestant -> onFreshServer((plane, observer) -> converge(plane, observer, contestant)));
        }
        if (backlog > 0) {
            rounds.alternate(
                    CONTESTANTS,
                    contestant -> onFreshServer((plane, observer) -> overtake(plane, observer, contestant)));
        }
        rounds.publish("library");
        return 0;
    }

    private static void onFreshServer(BiConsumer<ControlPlane, Observer> run) {
        try (ControlPlane plane = ControlPlane.builder().progress(line -> {}).start();
                Observer observer = new Observer(plane)) {
            plane.installCrds(Yaml.objects(CRD));
            run.accept(plane, observer);
        }
    }

    private void cache(ControlPlane plane, Observer observer) {
        String namespace = plane.newNamespace();
        int made = 0;
        for (int count : List.of(pods / 10, pods)) {
            int first = made;
            observer.create(Kinds.POD, count - made, i -> Workload.pod(namespace, first + i));
            made = count;
            rounds.alternate(List.of(Contestant.values()), contestant -> cache(plane, contestant, namespace, count));
        }
    }

    private void cache(ControlPlane plane, Contestant contestant, String namespace, int count) {
        try (ChildProcess process = start(plane, contestant, "pods", namespace)) {
            process.awaitReady(
                    Duration.ofMinutes(15),
                    () -> Contestant.CACHED.matcher(process.output()).find());
            Matcher result = Contestant.CACHED.matcher(process.output());
            checkState(
                    result.find() && Integer.parseInt(result.group(1)) == count,
                    "%s did not cache every pod",
                    contestant);
            boolean trimmed = contestant == Contestant.WINDLASS_TRIMMED;
            String name = count + " cached pods" + (trimmed ? ", trimmed to node and phase" : "");
            Measure heap = count == pods && !trimmed
                    ? Measure.cost(name + ": heap for each", "bytes", 0.5)
                    : Measure.cost(name + ": heap for each", "bytes");
            rounds.report().add(contestant.title, heap, Double.parseDouble(result.group(2)) / count);
            rounds.report()
                    .add(
                            contestant.title,
                            Measure.cost(name + ": CPU for each", "µs"),
                            1000 * Double.parseDouble(result.group(3)) / count);
        }
    }

    private void converge(ControlPlane plane, Observer observer, Contestant contestant) {
        String namespace = plane.newNamespace();
        observer.create(PARENTS, parents, i -> parent(namespace, "parent-" + i));
        CompletableFuture<Long> converged =
                observer.when(PARENTS, CacheOptions.STANDARD, parents, LibraryBenchmark::isReady);
        try (ChildProcess process = start(plane, contestant, "parents", namespace)) {
            Rounds.await(process, converged);
            rounds.report()
                    .add(
                            contestant.title,
                            Measure.cost("CPU to converge " + parents + " parents", "s", 0.7),
                            Usage.of(process).cpuMillis() / 1000);
        }
    }

    private void overtake(ControlPlane plane, Observer observer, Contestant contestant) {
        String namespace = plane.newNamespace();
        observer.create(PARENTS, backlog, i -> parent(namespace, "parent-" + i));
        CompletableFuture<Long> working = observer.when(PARENTS, CacheOptions.STANDARD, 1, LibraryBenchmark::isReady);
        CompletableFuture<Long> served = observer.when(
                PARENTS, CacheOptions.STANDARD.where("metadata.name", "fresh"), 1, LibraryBenchmark::isReady);
        try (ChildProcess process = start(plane, contestant, "parents", namespace)) {
            Rounds.await(process, working);
            long changed = System.nanoTime();
            observer.client().create(PARENTS, parent(namespace, "fresh"));
            rounds.report()
                    .add(
                            contestant.title,
                            Measure.cost("Wait of a fresh change behind " + backlog + " keys", "s", 0.1),
                            Observer.seconds(changed, Rounds.await(process, served)));
        }
    }

    private ChildProcess start(ControlPlane plane, Contestant contestant, String program, String namespace) {
        ProcessBuilder command = new ProcessBuilder(Java.withDaemonOptions(
                "-cp",
                System.getProperty("java.class.path"),
                Contestant.class.getName(),
                contestant.name(),
                program,
                namespace));
        command.environment().put("KUBECONFIG", plane.admin().kubeconfig().toString());
        return rounds.start(command, contestant.name());
    }

    private static JsonObject parent(String namespace, String name) {
        return JsonObject.EMPTY
                .with("metadata", Metadata.named(namespace, name).json())
                .edit("spec", spec -> spec.with("value", name));
    }

    private static boolean isReady(JsonObject parent) {
        return parent.object("status").isTrue("ready");
    }
}
