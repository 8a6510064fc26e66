package io.windlass.virt.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.client.Client;
import io.windlass.client.Patch;
import io.windlass.daemon.Daemon;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.crd.KubeVirtCrds;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.controlplane.AuditLog;
import io.windlass.testkit.controlplane.ControlPlaneExtension;
import io.windlass.virt.VmControllers;
import io.windlass.virt.config.ClusterConfig;
import io.windlass.virt.launcher.Launcher;
import io.windlass.virt.launcher.draft.ClusterLookup;
import io.windlass.virt.launcher.draft.LauncherOptions;
import io.windlass.virt.launcher.draft.PodPart;
import io.windlass.virt.launcher.draft.Purpose;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SwitchCheckIT {
    private static final String MACHINE = """
            apiVersion: kubevirt.io/v1
            kind: VirtualMachine
            metadata: {name: %s, finalizers: [%s]}
            spec: {runStrategy: %s, template: {spec: {domain: {devices: {}}}}}
            ---
            """;

    @RegisterExtension
    static final ControlPlaneExtension cluster = ControlPlaneExtension.shared().withCrds(KubeVirtCrds.all());

    private final StringWriter out = new StringWriter();

    private int check(String form, String... more) {
        String kubeconfig = cluster.plane().admin().kubeconfig().toString();
        return Daemon.named("virt-controller", "")
                .command(SwitchCheck.command(VmControllers.FEATURES.at(PodPart.class)))
                .run(
                        Stream.concat(
                                        Stream.of(
                                                "check",
                                                "--kubeconfig",
                                                kubeconfig,
                                                "-n",
                                                cluster.namespace(),
                                                "-o",
                                                form),
                                        Stream.of(more))
                                .toList(),
                        Map.of(),
                        new PrintWriter(out),
                        new PrintWriter(out));
    }

    @Test
    void aClusterThatUsesOnlyWhatWeServeIsSafe() {
        cluster.apply(MACHINE.formatted(
                        "plain",
                        "pool.kubevirt.io/finalizer, snapshot.kubevirt.io/snapshot-source-protection, example.test/theirs",
                        "Halted")
                + """
                {apiVersion: pool.kubevirt.io/v1beta1, kind: VirtualMachinePool, metadata: {name: pool},
                 spec: {selector: {}, virtualMachineTemplate: {spec: {template: {spec: {domain: {devices: {}}}}}}}}
                ---
                {apiVersion: snapshot.kubevirt.io/v1beta1, kind: VirtualMachineSnapshot, metadata: {name: snapshot},
                 spec: {source: {apiGroup: kubevirt.io, kind: VirtualMachine, name: plain}}}
                ---
                {apiVersion: export.kubevirt.io/v1, kind: VirtualMachineExport, metadata: {name: export},
                 spec: {source: {apiGroup: kubevirt.io, kind: VirtualMachine, name: plain}}}
                """);

        assertThat(check("table")).as("%s", out).isZero();
        assertThat(out.toString()).contains("safe to switch");
    }

    @Test
    void refusedFieldsIdleKindsAndUpstreamsFinalizersAreListedAndNothingIsWritten() {
        cluster.apply(MACHINE.formatted("receiver", "", "WaitAsReceiver") + """
                {apiVersion: pool.kubevirt.io/v1beta1, kind: VirtualMachinePool, metadata: {name: pool},
                 spec: {selector: {}, virtualMachineTemplate: {spec: {runStrategy: WaitAsReceiver, template: {}}}}}
                ---
                {apiVersion: backup.kubevirt.io/v1alpha1, kind: VirtualMachineBackup,
                 metadata: {name: backup, finalizers: [backup.kubevirt.io/vmbackup-protection]},
                 spec: {source: {apiGroup: kubevirt.io, kind: VirtualMachine, name: receiver}, pvcName: target}}
                ---
                {apiVersion: export.kubevirt.io/v1, kind: VirtualMachineExport, metadata: {name: export},
                 spec: {source: {apiGroup: backup.kubevirt.io, kind: VirtualMachineBackup, name: backup}}}
                ---
                apiVersion: kubevirt.io/v1
                kind: KubeVirt
                metadata: {name: kubevirt}
                spec: {configuration: {imagePullPolicy: Maybe, developerConfiguration: {featureGates: [OCIExport]}}}
                """);
        AuditLog audit = cluster.plane()
                .audit()
                .fromNow()
                .in(cluster.namespace())
                .by(cluster.plane().admin());

        assertThat(check("json")).isEqualTo(1);

        assertThat(JsonObject.parse(out.toString()).array("findings").objects())
                .map(finding -> finding.string("name") + " " + finding.string("field"))
                .containsExactlyInAnyOrder(
                        "receiver spec.runStrategy",
                        "pool spec.virtualMachineTemplate.spec.runStrategy",
                        "backup kind",
                        "backup metadata.finalizers",
                        "export spec.source.kind",
                        "kubevirt spec.configuration.developerConfiguration.featureGates",
                        "kubevirt spec.configuration");
        assertThat(audit.writes()).isEmpty();
    }

    @Test
    void aRunningVmisPodIsRenderedAgainAndCompared() {
        ObjectKey key = ObjectKey.of(cluster.apply("""
                {apiVersion: kubevirt.io/v1, kind: VirtualMachineInstance, metadata: {name: guest},
                 spec: {architecture: amd64, domain: {devices: {}, resources: {requests: {memory: 1Gi}}}}}""").get(0));
        Client client = cluster.client();
        JsonObject pod = client.create(
                Kinds.POD.raw(),
                Launcher.render(
                                client.get(VirtualMachineInstance.KIND, key).orElseThrow(),
                                Purpose.FIRST,
                                LauncherOptions.withImage("example.test/launcher:old"),
                                ClusterConfig.DEFAULTS,
                                ClusterLookup.of(List.of()),
                                VmControllers.FEATURES.at(PodPart.class))
                        .podOrThrow());
        client.patch(
                Kinds.POD,
                ObjectKey.of(pod),
                Patch.merge(JsonObject.parse("{\"status\": {\"phase\": \"Running\"}}"))
                        .onStatus());
        client.patch(
                VirtualMachineInstance.KIND,
                key,
                Patch.merge(JsonObject.parse("{\"status\": {\"machine\": {\"type\": \"pc-q35-10.0\"}}}")));
        assertThat(check("table", "--strict")).as("%s", out).isZero();

        client.patch(
                VirtualMachineInstance.KIND,
                key,
                Patch.merge(JsonObject.parse("{\"spec\": {\"nodeSelector\": {\"zone\": \"a\"}}}")));
        assertThat(check("table")).isZero();
        assertThat(out.toString())
                .contains("spec.nodeSelector.zone", "the launcher pod has nothing, and a new one would have \"a\"");
        assertThat(check("table", "--strict")).isEqualTo(1);

        client.patch(
                VirtualMachineInstance.KIND,
                key,
                Patch.merge(Yaml.objects("spec: {volumes: [{name: a, persistentVolumeClaim: {claimName: gone}}]}")
                        .get(0)));
        assertThat(check("table")).isEqualTo(1);
        assertThat(out.toString()).contains("so it could not migrate", "gone");
    }
}
