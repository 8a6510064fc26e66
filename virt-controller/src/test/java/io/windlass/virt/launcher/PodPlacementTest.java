package io.windlass.virt.launcher;

import static io.windlass.virt.launcher.Scene.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodPlacementTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {cpu: {model: host-passthrough, dedicatedCpuPlacement: true, realtime: {}}} | kubevirt.io/cpumanager kubevirt.io/realtime
            {cpu: {model: Zen, features: [{name: a}, {name: b, policy: optional}]}}     | cpu-feature.node.kubevirt.io/a cpu-model.node.kubevirt.io/Zen
            {machine: {type: q35}}                                                      | machine-type.node.kubevirt.io/q35
            {launchSecurity: {sev: {policy: {encryptedState: true}}}}                   | kubevirt.io/sev kubevirt.io/sev-es
            {features: {hyperv: {evmcs: {}, ipi: {enabled: true}, reset: {enabled: false}}}} | cpu-vendor.node.kubevirt.io/Intel hyperv.node.kubevirt.io/ipi
            """)
    void aNodeNeedsTheLabelsOfWhatTheGuestUses(String domain, String labels) {
        Scene scene = Scene.ofDomain(domain).configured("developerConfiguration: {featureGates: [HypervStrictCheck]}");

        assertThat(scene.podSpec()
                        .object("nodeSelector")
                        .without("kubevirt.io/schedulable")
                        .keys())
                .containsExactly(labels.split(" "));
    }

    @Test
    void theInstancesSelectorBeatsTheClustersAndARunningMachineTypeBeatsItsAlias() {
        Scene scene = Scene.of("{architecture: AMD64, nodeSelector: {zone: b}, domain: {machine: {type: q35}}}")
                .status("machine: {type: pc-q35-9}")
                .configured("developerConfiguration: {nodeSelectors: {zone: a, pool: vms}}");

        assertThat(scene.podSpec().object("nodeSelector"))
                .isEqualTo(yaml("{zone: b, pool: vms, kubernetes.io/arch: amd64, kubevirt.io/schedulable: 'true',"
                        + " machine-type.node.kubevirt.io/pc-q35-9: 'true'}"));
    }

    @Test
    void aForbiddenFeatureJoinsEveryTerm() {
        Scene scene = Scene.of("""
                domain: {cpu: {model: Zen, features: [{name: avx, policy: forbid}]}}
                affinity:
                  nodeAffinity:
                    requiredDuringSchedulingIgnoredDuringExecution:
                      nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}, {matchFields: [{key: b}]}]
                """);

        assertThat(scene.podSpec()
                        .object("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
                        .array("nodeSelectorTerms")
                        .objects())
                .hasSize(2)
                .allSatisfy(term -> assertThat(term.array("matchExpressions"))
                        .contains(yaml("{key: cpu-feature.node.kubevirt.io/avx, operator: DoesNotExist}")));
    }
}
