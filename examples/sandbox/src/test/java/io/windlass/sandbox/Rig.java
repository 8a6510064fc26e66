package io.windlass.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.windlass.client.Selection;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiReplicaSet;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.sandbox.acceptance.Examples;
import io.windlass.sandbox.standin.StandIn;
import io.windlass.testkit.controlplane.Account;
import io.windlass.testkit.controlplane.AuditLog;
import io.windlass.testkit.controlplane.ControlPlaneExtension;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** virt-controller's jar and the stand-in on a real control plane, in the test's own namespace. */
final class Rig implements BeforeEachCallback, AfterEachCallback {
    static final Kind<JsonObject> VMI = VirtualMachineInstance.KIND.raw();
    static final Kind<JsonObject> SET = VmiReplicaSet.KIND.raw();
    static final Kind<JsonObject> POD = Kinds.POD.raw();

    private final ControlPlaneExtension cluster;
    private final List<DaemonProcess> daemons = new ArrayList<>();
    private StandIn standIn;
    private Account account;

    Rig(ControlPlaneExtension cluster) {
        this.cluster = cluster;
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        standIn = StandIn.start(cluster.connection(), 2);
        standIn.registerAsVirtApi();
        account = cluster.plane().serviceAccount(cluster.namespace(), "kubevirt-controller");
        cluster.apply("""
                apiVersion: rbac.authorization.k8s.io/v1
                kind: ClusterRoleBinding
                metadata: {name: %1$s}
                roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
                subjects: [{kind: ServiceAccount, namespace: %1$s, name: kubevirt-controller}]
                """.formatted(cluster.namespace()));
        // The API server takes a moment to learn of a new webhook.
        patiently()
                .ignoreExceptions()
                .until(() -> phase(cluster.client().dryRun().create(VMI, placed(Examples.manifest("instance"))))
                        .equals("Pending"));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (context.getExecutionException().isPresent()) {
            daemons.forEach(daemon -> System.err.println(daemon.process().output()));
        }
        daemons.forEach(DaemonProcess::close);
        standIn.close();
    }

    static ConditionFactory patiently() {
        return await().atMost(DaemonProcess.LIMIT).pollInterval(Duration.ofMillis(200));
    }

    static String phase(JsonObject object) {
        return object.object("status").string("phase");
    }

    /** Returns each condition as "Type Status Reason". */
    static List<String> conditions(JsonObject object) {
        return object.object("status").array("conditions").objects().stream()
                .map(each -> (each.string("type") + " " + each.string("status") + " " + each.string("reason")).strip())
                .sorted()
                .toList();
    }

    Account account() {
        return account;
    }

    DaemonProcess start(String... flags) {
        return startThrough(account.kubeconfig(), flags);
    }

    DaemonProcess startThrough(Path kubeconfig, String... flags) {
        List<String> all = new ArrayList<>(List.of(
                "--namespace=" + cluster.namespace(),
                "--own-namespace=" + cluster.namespace(),
                "--launcher-image=images.example.test/virt-launcher:1"));
        all.addAll(List.of(flags));
        DaemonProcess daemon = DaemonProcess.start(Project.here(), "virt-controller", kubeconfig, Map.of(), all);
        daemons.add(daemon);
        return daemon.awaitReady();
    }

    private JsonObject placed(JsonObject object) {
        return object.edit("metadata", metadata -> metadata.with("namespace", cluster.namespace()));
    }

    ObjectKey create(Kind<JsonObject> kind, JsonObject object) {
        return ObjectKey.of(cluster.client().create(kind, placed(object)));
    }

    ObjectKey createSet(int replicas) {
        return create(SET, Examples.manifest("replica-set").edit("spec", spec -> spec.with("replicas", replicas)));
    }

    JsonObject read(Kind<JsonObject> kind, ObjectKey key) {
        return cluster.client().get(kind, key).orElseThrow();
    }

    List<JsonObject> all(Kind<JsonObject> kind) {
        return cluster.client().list(kind, Selection.in(cluster.namespace()).onlyMetadata());
    }

    void awaitReady(ObjectKey vmi) {
        patiently().untilAsserted(() -> assertThat(conditions(read(VMI, vmi))).contains("Ready True"));
    }

    void awaitReplicas(ObjectKey set, int count) {
        patiently().untilAsserted(() -> {
            assertThat(read(SET, set).object("status").number("readyReplicas", 0))
                    .isEqualTo(count);
            assertThat(all(VMI).size()).isEqualTo(count);
            assertThat(all(POD).size()).isEqualTo(count);
        });
    }

    AuditLog audit() {
        return cluster.plane().audit().by(account);
    }

    /** Counts what the daemons have ever made, from the server's own log. */
    int made(Kind<?> kind) {
        return audit().of(kind).creations().size();
    }
}
