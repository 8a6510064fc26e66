package io.windlass.benchmarks.daemons;

import com.google.common.util.concurrent.Uninterruptibles;
import io.windlass.benchmarks.harness.Observer;
import io.windlass.benchmarks.harness.Rounds;
import io.windlass.benchmarks.harness.Usage;
import io.windlass.benchmarks.report.Measure;
import io.windlass.cache.CacheOptions;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import io.windlass.kubevirt.core.KubeVirt;
import io.windlass.kubevirt.crd.KubeVirtCrds;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.sandbox.standin.ServiceNetwork;
import io.windlass.testkit.controlplane.AuditLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Has an operator install KubeVirt from a resource that sets nothing. The stand-in reports its pods as ready. */
@Command(name = "operator", description = "virt-operator: time and writes to install, and memory at rest.")
public final class OperatorBenchmark implements Callable<Integer> {
    private static final String NAMESPACE = "kubevirt";
    private static final Kind<JsonObject> JOBS = Kind.of("batch/v1", "Job", "jobs", JsonObject.class);
    private static final Duration REST = Duration.ofSeconds(20);

    private static final Map<String, String> IMAGES = Map.of(
            "VIRT_OPERATOR_IMAGE", "images.example.test/virt-operator:v1.9.0",
            "VIRT_CONTROLLER_IMAGE", "images.example.test/virt-controller:v1.9.0");

    private static final String PRIORITY_CLASS = """
            {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: kubevirt-cluster-critical}, value: 1000000000}
            """;

    @Mixin
    private Rounds rounds = new Rounds();

    @Mixin
    private OurDaemons ours = new OurDaemons();

    @Option(
            names = "--peer",
            description =
                    "A shell command that becomes the peer. It is given KUBECONFIG, PORT, REPLICA and the images' variables.")
    private @Nullable String peer;

    @Option(
            names = "--job",
            description =
                    "A shell command that plays the Job which stores the release's manifests, for both sides. It is"
                            + " given KUBECONFIG and the Job's variables. Without it ours installs no release's manifests.")
    private @Nullable String job;

    @Override
    public Integer call() throws IOException {
        Side operator = ours.operator("--release-manifests=" + (job != null));
        rounds.alternate(operator.beside(peer), side -> {
            try (ServiceNetwork network = new ServiceNetwork();
                    Arena arena = new Arena(rounds, network.apiServerFlag())) {
                arena.plane.installCrds(List.of(KubeVirtCrds.kubeVirts()));
                arena.plane.apply("", Yaml.objects(PRIORITY_CLASS));
                network.routeVirtApi(arena.plane.client(), NAMESPACE, arena.startDataPlane());
                measure(arena, side);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        rounds.publish("operator");
        return 0;
    }

    private void measure(Arena arena, Side side) {
        CompletableFuture<Long> leading =
                arena.observer.when(Kinds.LEASE, CacheOptions.STANDARD.inNamespace(NAMESPACE), 1, lease -> true);
        Daemon daemon = arena.start(side, arena.daemonAccount(NAMESPACE, "kubevirt-operator"), IMAGES);
        daemon.await(leading);
        if (job != null) {
            playJobOnce(arena, new Side("Job", List.of("sh", "-c", "exec " + job)));
        }

        AuditLog log = arena.plane.audit().fromNow();
        CompletableFuture<Long> deployed = arena.observer.when(
                KubeVirt.KIND,
                CacheOptions.STANDARD,
                1,
                resource -> resource.object("status").string("phase").equals("Deployed"));
        long begun = System.nanoTime();
        arena.observer
                .client()
                .create(
                        KubeVirt.KIND.raw(),
                        JsonObject.EMPTY
                                .with(
                                        "metadata",
                                        Metadata.named(NAMESPACE, "kubevirt").json())
                                .with("spec", JsonObject.EMPTY));
        daemon.report(
                Measure.cost("Operator: time to install", "s", 0.7), Observer.seconds(begun, daemon.await(deployed)));
        Uninterruptibles.sleepUninterruptibly(REST);

        Usage usage = daemon.usage();
        daemon.report(Measure.cost("Operator: writes to install", "", 0.7), Writes.of(log, daemon.account()), 1);
        daemon.report(Measure.cost("Operator: CPU to start and install", "s"), usage.cpuMillis() / 1000);
        daemon.report(Measure.cost("Operator: resident memory at rest", "MiB", 0.7), usage.mebibytes());
    }

    /** It runs as the administrator, so its write counts for neither side. */
    private static void playJobOnce(Arena arena, Side player) {
        CompletableFuture<Daemon> unused = arena.observer
                .first(JOBS)
                .thenApply(made -> arena.start(player, arena.plane.admin(), variablesOf(made)));
    }

    private static Map<String, String> variablesOf(JsonObject job) {
        return job
                .object("spec", "template", "spec")
                .array("containers")
                .objects()
                .get(0)
                .array("env")
                .objects()
                .stream()
                .collect(Collectors.toMap(
                        variable -> variable.string("name"),
                        variable -> variable.string("value"),
                        (first, last) -> last));
    }
}
