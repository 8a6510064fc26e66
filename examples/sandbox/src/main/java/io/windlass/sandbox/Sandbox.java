package io.windlass.sandbox;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.client.Selection;
import io.windlass.daemon.DaemonException;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import io.windlass.kubevirt.cdi.CdiCrds;
import io.windlass.kubevirt.core.KubeVirt;
import io.windlass.kubevirt.core.VirtualMachine;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiReplicaSet;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.sandbox.acceptance.Examples;
import io.windlass.sandbox.chaos.Replica;
import io.windlass.sandbox.standin.CdiInstallation;
import io.windlass.sandbox.standin.ServiceNetwork;
import io.windlass.sandbox.standin.StandIn;
import io.windlass.testkit.controlplane.Account;
import io.windlass.testkit.controlplane.AuditEntry;
import io.windlass.testkit.controlplane.ChildProcess;
import io.windlass.testkit.controlplane.ControlPlane;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real control plane, the three daemons under their own accounts, and the stand-in. */
final class Sandbox implements AutoCloseable {
    private static final String NAMESPACE = "kubevirt";
    private static final String IMAGES = "images.example.test/";
    private static final int NODES = 3;

    private final Project project;
    private final Consumer<String> out;
    private final Deque<Runnable> cleanUps = new ArrayDeque<>();
    private final List<DaemonProcess> daemons = new CopyOnWriteArrayList<>();
    private final List<Replica.Recipe> recipes = new ArrayList<>();
    private @Nullable ControlPlane started;
    private boolean closed;

    Sandbox(Project project, Consumer<String> out) {
        this.project = project;
        this.out = out;
    }

    /** Starts everything in the order of an installation, and returns once KubeVirt is deployed. */
    void start(String... apiServerFlags) throws IOException {
        ServiceNetwork network = keep(new ServiceNetwork(), ServiceNetwork::close);
        ControlPlane plane = keep(
                ControlPlane.builder()
                        .apiServerFlags(network.apiServerFlag())
                        .apiServerFlags(apiServerFlags)
                        .progress(line -> out.accept("control plane: " + line))
                        .start(),
                ControlPlane::close);
        started = plane;
        DaemonProcess operator = startOperator(plane);
        plane.installCrds(Stream.concat(CdiCrds.all().stream(), CdiCrds.snapshots().stream())
                .toList());
        startCdi(plane);

        out.accept("virt-operator: installing KubeVirt from examples/manifests/kubevirt.yaml");
        ObjectKey installation = ObjectKey.of(
                plane.apply(NAMESPACE, List.of(Examples.manifest("kubevirt"))).get(0));
        ObjectKey virtApi = installation.sibling("virt-api");
        // The garbage collector is slow to notice a CRD that comes after it, and the operator makes those first.
        await(
                operator,
                () -> plane.client().get(Kinds.DEPLOYMENT.raw(), virtApi).isPresent());
        network.routeVirtApi(plane.client(), NAMESPACE, startStandIn(plane));
        out.accept("control plane: starting kube-controller-manager and kube-scheduler");
        plane.startManagers();

        awaitDeployed(plane, operator, installation);
        startVirtController(plane);
        daemons.forEach(DaemonProcess::awaitReady);
        await(operator, () -> apiServicesAreAvailable(plane));
        // cdi-controller names an owner before the operator has made these CRDs, so the server may not know them yet.
        List.of(VirtualMachineInstance.KIND, VmiReplicaSet.KIND, VirtualMachine.KIND)
                .forEach(plane::awaitOwnable);
    }

    private DaemonProcess startOperator(ControlPlane plane) {
        Map<String, String> environment = Map.of("VIRT_CONTROLLER_IMAGE", IMAGES + "virt-controller:1");
        ProcessBuilder manifests = project.command("virt-operator", List.of("manifests"));
        manifests.environment().putAll(environment);
        try (ChildProcess command = ChildProcess.start(manifests, plane.folder().resolve("virt-operator.yaml"))) {
            if (command.awaitExit(DaemonProcess.LIMIT) != 0) {
                throw new DaemonException(
                        "virt-operator manifests failed: " + command.output().strip());
            }
            plane.apply(NAMESPACE, Yaml.objects(command.output()));
        }
        // No image runs here, so neither would the Job that gets the release's manifests.
        return run(
                "virt-operator",
                plane.serviceAccount(NAMESPACE, "kubevirt-operator"),
                environment,
                "--webhook-port=0",
                "--release-manifests=false");
    }

    private void startCdi(ControlPlane plane) {
        Path files = plane.folder().resolve("cdi");
        CdiInstallation.install(plane.client(), files);
        run(
                "cdi-controller",
                plane.serviceAccount(CdiInstallation.NAMESPACE, CdiInstallation.ACCOUNT),
                Map.of(
                        "IMPORTER_IMAGE", IMAGES + "cdi-importer:1",
                        "CLONER_IMAGE", IMAGES + "cdi-cloner:1",
                        "UPLOADSERVER_IMAGE", IMAGES + "cdi-uploadserver:1",
                        "UPLOADPROXY_SERVICE", "cdi-uploadproxy"),
                "--token-public-key-file=" + files.resolve("token/id_rsa.pub"),
                "--token-private-key-file=" + files.resolve("token/id_rsa"),
                "--upload-server-cert-file=" + files.resolve("server-signer/tls.crt"),
                "--upload-server-key-file=" + files.resolve("server-signer/tls.key"),
                "--upload-client-cert-file=" + files.resolve("client-signer/tls.crt"),
                "--upload-client-key-file=" + files.resolve("client-signer/tls.key"),
                "--ready-file=" + files.resolve("ready"));
    }

    private StandIn startStandIn(ControlPlane plane) {
        out.accept("STAND-IN: playing " + NODES + " nodes, virt-api, virt-handler, CDI's helpers and storage;"
                + " no guest boots and no data moves");
        Account account = plane.serviceAccount("kube-system", "stand-in");
        plane.apply("", Yaml.objects("""
                apiVersion: rbac.authorization.k8s.io/v1
                kind: ClusterRoleBinding
                metadata: {name: stand-in}
                roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
                subjects: [{kind: ServiceAccount, namespace: kube-system, name: stand-in}]
                """));
        StandIn standIn = keep(StandIn.start(account.connection(), NODES), StandIn::close);
        standIn.registerAsCdiApi();
        return standIn;
    }

    private void awaitDeployed(ControlPlane plane, DaemonProcess operator, ObjectKey installation) {
        Set<String> told = new HashSet<>();
        await(operator, () -> {
            JsonObject resource =
                    plane.client().get(KubeVirt.KIND.raw(), installation).orElseThrow();
            String phase = resource.object("status").string("phase");
            if (told.add(phase)) {
                out.accept("    KubeVirt " + installation + ": " + phase);
            }
            return phase.equals("Deployed");
        });
    }

    /** Runs it with the arguments that the operator gave its Deployment, but for the port. */
    private void startVirtController(ControlPlane plane) {
        JsonObject pod = plane.client()
                .get(Kinds.DEPLOYMENT.raw(), ObjectKey.of(NAMESPACE, "virt-controller"))
                .orElseThrow()
                .object("spec", "template", "spec");
        List<String> flags = new ArrayList<>(
                pod.array("containers").objects().get(0).array("args").strings());
        int port = flags.indexOf("--port");
        flags.subList(port, port + 2).clear();
        run(
                "virt-controller",
                plane.serviceAccount(NAMESPACE, pod.string("serviceAccountName")),
                Map.of(),
                flags.toArray(String[]::new));
    }

    private static boolean apiServicesAreAvailable(ControlPlane plane) {
        return plane.client().list(Kinds.API_SERVICE.raw(), Selection.ALL).stream()
                .allMatch(service -> service.object("status").array("conditions").objects().stream()
                        .anyMatch(condition -> condition.string("status").equals("True")));
    }

    @CanIgnoreReturnValue
    private DaemonProcess run(String name, Account account, Map<String, String> environment, String... flags) {
        DaemonProcess daemon = keep(
                DaemonProcess.start(project, name, account.kubeconfig(), environment, List.of(flags)),
                DaemonProcess::close);
        out.accept(name + ": running as " + account + ", on http://127.0.0.1:" + daemon.port());
        // Any flag of the election leaves the daemon its own timings.
        List<String> electing =
                Stream.concat(Stream.of(flags), Stream.of("--leader-elect")).toList();
        recipes.add(new Replica.Recipe(
                name, account, kubeconfig -> DaemonProcess.start(project, name, kubeconfig, environment, electing)));
        daemons.add(daemon);
        return daemon;
    }

    private static void await(DaemonProcess daemon, BooleanSupplier condition) {
        daemon.process().awaitReady(DaemonProcess.LIMIT, condition);
    }

    /** Ctrl-C can close the sandbox while it starts, and what was being started then must go too. */
    private synchronized <T> T keep(T part, Consumer<T> closer) {
        cleanUps.push(() -> closer.accept(part));
        if (closed) {
            close();
            throw new DaemonException("the sandbox was stopped");
        }
        return part;
    }

    ControlPlane plane() {
        return requireNonNull(started, "the sandbox has not started");
    }

    /** Stops the daemons, which release their locks, and returns how to start others in their place. */
    @CanIgnoreReturnValue
    List<Replica.Recipe> stopDaemons() {
        daemons.forEach(daemon -> daemon.process().signal(ChildProcess.Signal.TERM));
        daemons.forEach(daemon -> daemon.process().awaitExit(DaemonProcess.LIMIT));
        daemons.clear();
        return List.copyOf(recipes);
    }

    /** Returns the daemons that have exited. */
    List<DaemonProcess> exited() {
        return daemons.stream().filter(daemon -> !daemon.process().isAlive()).toList();
    }

    /** Returns the requests that a daemon had no right to make. A namespace that is being deleted refuses everyone. */
    List<AuditEntry> refusals() {
        Set<String> users =
                recipes.stream().map(recipe -> recipe.account().user()).collect(Collectors.toSet());
        return plane().audit()
                .where(entry -> users.contains(entry.user()) && !entry.message().contains("being terminated"))
                .refusals();
    }

    @Override
    public synchronized void close() {
        closed = true;
        Runnable cleanUp = cleanUps.poll();
        if (cleanUp != null) {
            try {
                cleanUp.run();
            } finally {
                close();
            }
        }
    }
}
