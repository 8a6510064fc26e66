package io.windlass.benchmarks.daemons;

import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.benchmarks.harness.Observer;
import io.windlass.benchmarks.harness.Rounds;
import io.windlass.cache.CacheOptions;
import io.windlass.json.Trim;
import io.windlass.json.Yaml;
import io.windlass.kubevirt.cdi.StorageProfile;
import io.windlass.resource.Kind;
import io.windlass.sandbox.standin.CdiInstallation;
import io.windlass.sandbox.standin.StandIn;
import io.windlass.testkit.controlplane.Account;
import io.windlass.testkit.controlplane.ChildProcess;
import io.windlass.testkit.controlplane.ControlPlane;
import io.windlass.testkit.controlplane.Ports;
import java.nio.file.Path;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;

/** A fresh control plane with the stand-in, for one run of one side. */
final class Arena implements AutoCloseable {
    private static final int NODES = 10;

    private static final Map<String, String> CDI_IMAGES = Map.of(
            "IMPORTER_IMAGE", "images.example.test/cdi-importer:1",
            "CLONER_IMAGE", "images.example.test/cdi-cloner:1",
            "UPLOADSERVER_IMAGE", "images.example.test/cdi-uploadserver:1",
            "OVIRT_POPULATOR_IMAGE", "images.example.test/cdi-importer:1",
            "UPLOADPROXY_SERVICE", "cdi-uploadproxy");

    final Rounds rounds;
    final ControlPlane plane;
    final Observer observer;

    private final Deque<Runnable> cleanUps = new ConcurrentLinkedDeque<>();
    private int replicas;

    Arena(Rounds rounds, String... apiServerFlags) {
        this.rounds = rounds;
        this.plane = ControlPlane.builder()
                .apiServerFlags(apiServerFlags)
                .progress(line -> {})
                .start();
        this.observer = new Observer(plane);
        cleanUps.push(plane::close);
        cleanUps.push(observer::close);
    }

    @CanIgnoreReturnValue
    StandIn startDataPlane() {
        StandIn standIn = StandIn.start(plane.admin().connection(), NODES);
        cleanUps.push(standIn::close);
        plane.startManagers();
        return standIn;
    }

    /** Returns an account that may do anything, and whose writes the audit log tells from the others. */
    Account daemonAccount(String namespace, String name) {
        plane.apply("", Yaml.objects("""
                {apiVersion: v1, kind: Namespace, metadata: {name: %1$s}}
                ---
                apiVersion: rbac.authorization.k8s.io/v1
                kind: ClusterRoleBinding
                metadata: {name: %2$s-benchmark}
                roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
                subjects: [{kind: ServiceAccount, namespace: %1$s, name: %2$s}]
                """.formatted(namespace, name)));
        return plane.serviceAccount(namespace, name);
    }

    Account virtControllerAccount() {
        return daemonAccount("kubevirt", "kubevirt-controller");
    }

    /**
     * Starts one more replica. Its command finds the cluster in {@code KUBECONFIG}, and gets {@code PORT} and
     * {@code REPLICA}.
     */
    Daemon start(Side side, Account account, Map<String, String> environment) {
        ProcessBuilder command = new ProcessBuilder(side.command());
        command.environment().putAll(environment);
        command.environment().put("KUBECONFIG", account.kubeconfig().toString());
        command.environment().put("PORT", Integer.toString(Ports.free()));
        command.environment().put("REPLICA", "replica-" + ++replicas);
        ChildProcess process = rounds.start(command, side.name());
        cleanUps.push(process::close);
        return new Daemon(this, side, account, process);
    }

    /** Installs CDI, whose CRDs must be there, and returns once its controller has begun to work. */
    @CanIgnoreReturnValue
    Daemon startCdi(Side side) {
        Path keys = plane.folder().resolve("keys");
        CdiInstallation.install(plane.client(), keys);
        CompletableFuture<Long> working = observer.when(StorageProfile.KIND, CacheOptions.STANDARD, 1, profile -> true);
        Daemon daemon = start(
                side,
                daemonAccount(CdiInstallation.NAMESPACE, CdiInstallation.ACCOUNT),
                ImmutableMap.<String, String>builder()
                        .putAll(CDI_IMAGES)
                        .put("KEYS", keys.toString())
                        .buildOrThrow());
        daemon.await(working);
        return daemon;
    }

    /** Returns the {@code nanoTime} at which this many objects will have a true condition Ready. */
    CompletableFuture<Long> whenReady(Kind<?> kind, int count) {
        return observer.when(
                kind,
                CacheOptions.STANDARD.trimmed(Trim.keeping("status.conditions")),
                count,
                object -> object.object("status").array("conditions").objects().stream()
                        .anyMatch(condition -> condition.string("type").equals("Ready")
                                && condition.string("status").equals("True")));
    }

    @Override
    public void close() {
        cleanUps.forEach(Runnable::run);
    }
}
