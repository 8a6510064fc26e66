package io.windlass.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.kubevirt.crd.KubeVirtCrds;
import io.windlass.testkit.controlplane.Account;
import io.windlass.testkit.controlplane.ChildProcess;
import io.windlass.testkit.controlplane.ControlPlaneExtension;
import io.windlass.testkit.controlplane.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What the jar says when it cannot start: one line, with the cause and the remedy. */
class BadStartIT {
    private static final String ALL_BUT_PODS = """
            apiVersion: rbac.authorization.k8s.io/v1
            kind: ClusterRole
            metadata: {name: %1$s}
            rules:
            - {verbs: ["*"], resources: ["*"], apiGroups: [kubevirt.io, cdi.kubevirt.io, migrations.kubevirt.io, apps, policy, apiextensions.k8s.io, storage.k8s.io]}
            - {verbs: ["*"], resources: ["*"], apiGroups: [pool.kubevirt.io, snapshot.kubevirt.io, clone.kubevirt.io, export.kubevirt.io, backup.kubevirt.io]}
            - {verbs: ["*"], resources: [configmaps, events, namespaces, nodes, persistentvolumeclaims, resourcequotas], apiGroups: [""]}
            ---
            apiVersion: rbac.authorization.k8s.io/v1
            kind: ClusterRoleBinding
            metadata: {name: %1$s}
            roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %1$s}
            subjects: [{kind: ServiceAccount, namespace: %1$s, name: podless}]
            """;

    @RegisterExtension
    static final ControlPlaneExtension cluster =
            ControlPlaneExtension.shared().withCrds(KubeVirtCrds.all()).withManagers();

    @TempDir
    Path folder;

    @Test
    void aMissingKubeconfig() {
        assertThat(complaint(folder.resolve("no such file"), Ports.free())).contains("no such file", "does not exist");
    }

    @Test
    void aMalformedKubeconfig() throws IOException {
        Path file = Files.writeString(folder.resolve("config"), "clusters: [unclosed\nusers: {");
        assertThat(complaint(file, Ports.free())).contains(file.toString(), "line ");
    }

    @Test
    void anUnreachableServer() {
        String address = "127.0.0.1:" + Ports.free();
        assertThat(complaint(cluster.plane().admin().kubeconfig(), Ports.free(), "--master=https://" + address))
                .contains(address, "check");
    }

    @Test
    void aRefusedRight() {
        Account account = cluster.plane().serviceAccount(cluster.namespace(), "podless");
        cluster.apply(ALL_BUT_PODS.formatted(cluster.namespace()));
        assertThat(complaint(account.kubeconfig(), Ports.free(), "--leader-elect=false", "--start-timeout=10s"))
                .startsWith("virt-controller: ")
                .contains(account.user(), "grant this account \"list\" on pods");
    }

    @Test
    void aBusyPort() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(complaint(cluster.plane().admin().kubeconfig(), taken.getLocalPort()))
                    .contains(Integer.toString(taken.getLocalPort()), "--port");
        }
    }

    private String complaint(Path kubeconfig, int port, String... flags) {
        List<String> lines = complaints(kubeconfig, port, flags);
        assertThat(lines).hasSize(1);
        return lines.get(0);
    }

    private List<String> complaints(Path kubeconfig, int port, String... flags) {
        List<String> arguments =
                new ArrayList<>(List.of("--kubeconfig=" + kubeconfig, "--listen=127.0.0.1", "--port=" + port));
        arguments.addAll(List.of(flags));
        try (ChildProcess daemon =
                ChildProcess.start(Project.here().command("virt-controller", arguments), folder.resolve("log"))) {
            assertThat(daemon.awaitExit(DaemonProcess.LIMIT)).isBetween(1, 2);
            return daemon.output()
                    .lines()
                    .filter(line -> !line.contains(" INFO "))
                    .toList();
        }
    }
}
