package io.windlass.virt.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.daemon.Daemon;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.crd.KubeVirtCrds;
import io.windlass.testkit.controlplane.AuditLog;
import io.windlass.testkit.controlplane.ControlPlaneExtension;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SwitchCheckIT {
    private static final String MACHINE = """
            apiVersion: kubevirt.io/v1
            kind: VirtualMachine
            metadata: {name: %s, finalizers: [%s]}
            spec: {runStrategy: Halted, template: {spec: {domain: {devices: {tpm: {persistent: %s}}}}}}
            ---
            """;

    @RegisterExtension
    static final ControlPlaneExtension cluster = ControlPlaneExtension.shared().withCrds(KubeVirtCrds.all());

    private final StringWriter out = new StringWriter();

    private int check(String form) {
        String kubeconfig = cluster.plane().admin().kubeconfig().toString();
        return Daemon.named("virt-controller", "")
                .command(SwitchCheck.command())
                .run(
                        List.of("check", "--kubeconfig", kubeconfig, "-n", cluster.namespace(), "-o", form),
                        Map.of(),
                        new PrintWriter(out),
                        new PrintWriter(out));
    }

    @Test
    void aClusterThatUsesOnlyWhatWeServeIsSafe() {
        cluster.apply(
                MACHINE.formatted("plain", "kubevirt.io/virtualMachineControllerFinalize, example.test/theirs", false));

        assertThat(check("table")).as("%s", out).isZero();
        assertThat(out.toString()).contains("safe to switch");
    }

    @Test
    void refusedFieldsIdleKindsAndUpstreamsFinalizersAreListedAndNothingIsWritten() {
        cluster.apply(MACHINE.formatted("vault", "", true)
                + MACHINE.formatted("pooled", "pool.kubevirt.io/finalizer", false) + """
                {apiVersion: pool.kubevirt.io/v1beta1, kind: VirtualMachinePool, metadata: {name: pool},
                 spec: {selector: {}, virtualMachineTemplate: {}}}
                ---
                apiVersion: kubevirt.io/v1
                kind: KubeVirt
                metadata: {name: kubevirt}
                spec: {workloadUpdateStrategy: {workloadUpdateMethods: [LiveMigrate]}, configuration: {imagePullPolicy: Maybe}}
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
                        "vault spec.template.spec.domain.devices.tpm.persistent",
                        "pooled metadata.finalizers",
                        "pool kind",
                        "kubevirt spec.workloadUpdateStrategy.workloadUpdateMethods",
                        "kubevirt spec.configuration");
        assertThat(audit.writes()).isEmpty();
    }
}
