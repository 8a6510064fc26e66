package io.windlass.benchmarks.daemons;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.benchmarks.harness.Observer;
import io.windlass.benchmarks.harness.Rounds;
import io.windlass.benchmarks.harness.Usage;
import io.windlass.benchmarks.report.Measure;
import io.windlass.cache.CacheOptions;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.crd.KubeVirtCrds;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.Selector;
import io.windlass.testkit.controlplane.Account;
import io.windlass.testkit.controlplane.AuditLog;
import io.windlass.testkit.controlplane.ChildProcess;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Starts many VMIs at once, then takes the leader away. */
@Command(name = "virt", description = "virt-controller: start-up, a storm of VMIs, and hand-overs.")
public final class VirtBenchmark implements Callable<Integer> {
    private static final Kind<JsonObject> VMIS = VirtualMachineInstance.KIND.raw();
    private static final int SMALL = 300;
    private static final int HAND_OVER_SIZE = 1000;
    private static final int LARGE = 3000;
    /** A standby of either kind has its caches, if it keeps any, by the time that the leader has renewed this often. */
    private static final int RENEWALS_TO_SETTLE = 5;

    /** As virt-api would have stored it. */
    private static final JsonObject VMI = Yaml.objects("""
            metadata: {finalizers: [kubevirt.io/foregroundDeleteVirtualMachine]}
            spec:
              architecture: amd64
              terminationGracePeriodSeconds: 30
              domain:
                cpu: {cores: 1, sockets: 1, threads: 1}
                memory: {guest: 128Mi}
                resources: {}
                devices:
                  disks: [{name: root, disk: {bus: virtio}}]
                  interfaces: [{name: default, masquerade: {}}]
              networks: [{name: default, pod: {}}]
              volumes: [{name: root, containerDisk: {image: images.example.test/guest:1}}]
            status: {phase: Pending, runtimeUser: 107, guestOSInfo: {}}
            """).get(0);

    @Mixin
    private Rounds rounds = new Rounds();

    @Mixin
    private OurDaemons ours = new OurDaemons();

    @Option(
            names = "--peer",
            description = "A shell command that becomes the peer. It is given KUBECONFIG, PORT and REPLICA.")
    private @Nullable String peer;

    @Option(
            names = "--instances",
            split = ",",
            description = "Sizes of the storm. Hand-overs follow that of 1000 (default: ${DEFAULT-VALUE}).")
    private List<Integer> sizes = List.of(SMALL, HAND_OVER_SIZE, LARGE);

    @Option(names = "--namespaces", description = "How many namespaces the VMIs are spread over (default: 1).")
    private int namespaces = 1;

    @Override
    public Integer call() throws IOException {
        for (int size : sizes) {
            rounds.alternate(ours.virtController().beside(peer), side -> {
                try (Arena arena = new Arena(rounds)) {
                    new Run(arena, side).measure(size);
                }
            });
        }
        rounds.publish("virt");
        return 0;
    }

    private final class Run {
        private final Arena arena;
        private final Side side;
        private final Account account;
        private final List<String> homes;

        Run(Arena arena, Side side) {
            this.arena = arena;
            this.side = side;
            this.account = arena.virtControllerAccount();
            this.homes =
                    Stream.generate(arena.plane::newNamespace).limit(namespaces).toList();
            arena.plane.installCrds(KubeVirtCrds.all());
            arena.startDataPlane();
            arena.plane.awaitOwnable(VMIS);
        }

        void measure(int size) {
            arena.observer.client().create(VMIS, vmi(homes.get(0), "first"));
            CompletableFuture<Long> firstPod = watchForPodOf("first");
            long started = System.nanoTime();
            Daemon leader = arena.start(side, account, Map.of());
            leader.report(
                    Measure.cost("Process start to first pod", "s", 1.5),
                    Observer.seconds(started, leader.await(firstPod)));
            leader.await(arena.whenReady(VMIS, 1));
            storm(leader, size);
            if (size == HAND_OVER_SIZE) {
                Daemon second = handOver(
                        leader,
                        ChildProcess.Signal.TERM,
                        Measure.cost("First work after SIGTERM, 1000 running", "s", 0.02));
                handOver(second, ChildProcess.Signal.KILL, Measure.cost("First work after SIGKILL, 1000 running", "s"));
            }
        }

        private void storm(Daemon leader, int size) {
            AuditLog log = arena.plane.audit().fromNow();
            CompletableFuture<Long> ready = arena.whenReady(VMIS, size + 1);
            long started = System.nanoTime();
            arena.observer.create(VMIS, size, i -> vmi(homes.get(i % namespaces), "guest-" + i));
            double seconds = Observer.seconds(started, leader.await(ready));
            Writes writes = leader.writesOnceQuiet(log);
            Usage usage = leader.usage();
            String title = size + " VMIs: ";
            leader.report(Measure.cost(title + "all Ready", "s").aimedIf(size == LARGE, 0.6), seconds);
            leader.report(
                    Measure.cost(title + "CPU for each", "ms")
                            .aimedIf(size == SMALL, 0.5)
                            .aimedIf(size == LARGE, 0.25),
                    usage.cpuMillis() / size);
            leader.report(
                    Measure.cost(title + "peak resident memory", "MiB")
                            .aimedIf(size == SMALL, 0.6)
                            .aimedIf(size == LARGE, 0.25),
                    usage.peakMebibytes());
            leader.report(Measure.cost(title + "writes for each", ""), writes, size);
            leader.report(Measure.cost(title + "refused writes", ""), (double) writes.refused());
        }

        /** The work arrives just as the leader goes. It counts once the standby, not the old leader, has done it. */
        @CanIgnoreReturnValue
        private Daemon handOver(Daemon leader, ChildProcess.Signal signal, Measure measure) {
            Daemon standby = arena.start(side, account, Map.of());
            standby.await(renewals(RENEWALS_TO_SETTLE));
            String holder = holder(arena.observer
                    .client()
                    .get(Kinds.LEASE.raw(), ObjectKey.of("kubevirt", "virt-controller"))
                    .orElseThrow());
            CompletableFuture<Long> vacated = arena.observer.when(
                    Kinds.LEASE, lock(), 1, lease -> !holder(lease).equals(holder));
            String name = "after-" + signal.name().toLowerCase(Locale.ROOT);
            CompletableFuture<Long> pod = watchForPodOf(name);
            CompletableFuture<Void> created =
                    vacated.thenRunAsync(() -> arena.observer.client().create(VMIS, vmi(homes.get(0), name)));
            long signalled = System.nanoTime();
            leader.process().signal(signal);
            standby.await(created);
            standby.report(measure, Observer.seconds(signalled, standby.await(pod)));
            return standby;
        }

        private CompletableFuture<Long> renewals(int count) {
            Set<String> times = new HashSet<>();
            return arena.observer.when(
                    Kinds.LEASE,
                    lock(),
                    1,
                    lease -> times.add(lease.object("spec").string("renewTime")) && times.size() > count);
        }

        private CompletableFuture<Long> watchForPodOf(String name) {
            return arena.observer.when(
                    Kinds.POD,
                    CacheOptions.STANDARD.labelled(Selector.of(Map.of("vm.kubevirt.io/name", name))),
                    1,
                    pod -> true);
        }
    }

    private static CacheOptions lock() {
        return CacheOptions.STANDARD.inNamespace("kubevirt").where("metadata.name", "virt-controller");
    }

    private static String holder(JsonObject lease) {
        return lease.object("spec").string("holderIdentity");
    }

    private static JsonObject vmi(String namespace, String name) {
        return VMI.with(
                "metadata",
                Metadata.of(VMI).withNamespace(namespace).withName(name).json());
    }
}
