package io.windlass.virt.workloads;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1Secret;
import io.windlass.daemon.certificates.Identity;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.export.VmExport;
import io.windlass.kubevirt.k8s.ControllerRevision;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.Selector;
import java.security.cert.CertificateParsingException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExportTest {
    private final FakeLab lab = FakeLab.started();

    private VmExport.Status status() {
        return lab.get(VmExport.KIND, "e").status();
    }

    private Pod pod() {
        return lab.get(Pod.KIND, "virt-export-e");
    }

    private Optional<String> env(String name) {
        return pod().containers().get(0).env(name);
    }

    private String readiness() {
        return Lab.condition(status().conditions(), "Ready");
    }

    private void exportVm(String more) {
        lab.createVm("Halted", "fast", "{}");
        lab.settle();
        lab.createExport(VmManifest.KIND, "a", more);
        lab.settle();
    }

    private Map<String, String> manifestData() {
        return lab.get(Kinds.CONFIG_MAP, "exporter-vm-manifest-e").getData();
    }

    private V1Secret secretOf(String volume) {
        return lab.get(
                Kinds.SECRET,
                pod().volumes().stream()
                        .filter(each -> each.name().equals(volume))
                        .findFirst()
                        .orElseThrow()
                        .json()
                        .object("secret")
                        .string("secretName"));
    }

    @Test
    void aVmIsServedBehindATokenAndACertificateOfTheAuthority() throws CertificateParsingException {
        lab.cluster.load(
                "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: kubevirt, name: kubevirt-export-ca}, data: {ca-bundle: BUNDLE}}");
        exportVm("{}");

        assertThat(status())
                .extracting("phase", "serviceName", "tokenSecretRef", "virtualMachineName")
                .containsExactly("Ready", "virt-export-e", "export-token-e", "a");
        VmExport.Link link = status().links().internal();
        assertThat(link.cert()).isEqualTo("BUNDLE");
        assertThat(link.volumes().get(1))
                .isEqualTo(new VmExport.VolumeLink(
                        "a-data",
                        List.of(
                                new VmExport.FormatLink(
                                        "raw", "https://virt-export-e.default.svc/volumes/a-data/disk.img"),
                                new VmExport.FormatLink(
                                        "gzip", "https://virt-export-e.default.svc/volumes/a-data/disk.img.gz"))));
        assertThat(link.manifests())
                .extracting("url")
                .containsExactly(
                        "https://virt-export-e.default.svc/internal/manifests/all",
                        "https://virt-export-e.default.svc/internal/manifests/secret");
        assertThat(status().links().external()).isNull();
        assertThat(secretOf("token").getData().get("token")).hasSize(40);
        assertThat(env("TOKEN_FILE")).contains("/token/token");
        Map<String, byte[]> tls = secretOf("certificates").getData();
        Identity identity =
                Identity.parse(new String(tls.get("tls.crt"), UTF_8), new String(tls.get("tls.key"), UTF_8));
        assertThat(identity.isSignedBy(Lab.AUTHORITY.certificate())).isTrue();
        assertThat(identity.certificate().getSubjectAlternativeNames().toString())
                .contains("virt-export-e.default.svc]");
        assertThat(pod().pvcNames()).noneMatch(pod()::mayWriteTo);
        assertThat(Selector.of(lab.get(Kinds.SERVICE, "virt-export-e").getSpec().getSelector())
                        .matches(pod().metadata()))
                .isTrue();
    }

    @Test
    void theServerMatchesEachDataVolumeToItsOwnDisk() {
        List<String> plain = Stream.concat(
                        Stream.of("disk", "data"), IntStream.range(0, 10).mapToObj(i -> "data" + i))
                .toList();
        plain.forEach(name -> lab.createPvc(name, "fast", "{}"));
        lab.createVm(
                "Halted",
                "fast",
                "spec: {template: {spec: {volumes: ["
                        + plain.stream()
                                .map(name -> "{name: %1$s, persistentVolumeClaim: {claimName: %1$s}}, ".formatted(name))
                                .collect(Collectors.joining())
                        + "{name: root, dataVolume: {name: a-root}}]}}}");
        lab.settle();
        lab.createExport(VmManifest.KIND, "a", "{}");
        lab.settle();

        List<String> uris = pod().containers().get(0).json().array("env").objects().stream()
                .filter(variable -> variable.string("name").endsWith("_RAW_GZIP_URI"))
                .sorted(Comparator.comparing(variable -> variable.string("name")))
                .map(variable -> variable.string("value"))
                .toList();
        assertThat(uris.get(0)).isEqualTo("/volumes/a-root/disk.img.gz");
        for (String name : plain) {
            assertThat(uris)
                    .filteredOn(uri -> uri.contains(name))
                    .last()
                    .isEqualTo("/volumes/" + name + "/disk.img.gz");
            assertThat(manifestData()).containsKey("dv-" + name);
        }
        assertThat(status().links().internal().volumes())
                .hasSize(13)
                .allMatch(volume -> volume.formats().get(0).url().contains("/" + volume.name() + "/"));
        assertThat(manifestData().get("virtualmachine-manifest"))
                .contains("\"http\":{\"url\":\"\"}")
                .doesNotContain("\"uid\"", "\"status\"");
    }

    @Test
    void theManifestHasTheInstanceTypeWrittenOut() {
        lab.create(ControllerRevision.KIND, "a-large", """
        data: {apiVersion: instancetype.kubevirt.io/v1beta1, kind: VirtualMachineClusterInstancetype,
               metadata: {name: large}, spec: {cpu: {guest: 4}, memory: {guest: 8Gi}}}""");
        lab.createVm(
                "Halted",
                "fast",
                "spec: {instancetype: {name: large, revisionName: a-large}, template: {spec: {domain: {cpu: null, memory: null}}}}");
        lab.createExport(VmManifest.KIND, "a", "{}");
        lab.pass(Duration.ofSeconds(25));

        JsonObject spec =
                JsonObject.parse(manifestData().get("virtualmachine-manifest")).object("spec");
        assertThat(spec.has("instancetype")).isFalse();
        assertThat(spec.object("template", "spec", "domain", "memory").string("guest"))
                .isEqualTo("8Gi");
    }

    @Test
    void theExporterGivesWayToTheGuestAtOnceAndComesBackWithTheSameToken() {
        exportVm("{}");
        byte[] token = secretOf("token").getData().get("token");
        lab.patch(VmManifest.KIND, "a", "spec: {runStrategy: Always, template: {spec: {hostname: later}}}");
        lab.pass(Duration.ofMillis(100));
        assertThat(lab.names(Pod.KIND)).isEmpty();
        assertThat(readiness()).isEqualTo("False InUse: Virtual Machine default/a is running");
        assertThat(status().links()).isNull();

        lab.patch(VmManifest.KIND, "a", "spec: {runStrategy: Halted}");
        lab.settle();
        assertThat(status().phase()).isEqualTo("Ready");
        assertThat(secretOf("token").getData().get("token")).isEqualTo(token);
        assertThat(manifestData().get("virtualmachine-manifest")).contains("later");
    }

    @Test
    void aMissingPvcIsWaitedFor() {
        lab.createExport(Pvc.KIND, "files", "{}");
        lab.settle();
        assertThat(Lab.condition(status().conditions(), "PVCReady"))
                .isEqualTo("False PVCNotFound: PersistentVolumeClaim default/files not found");

        lab.createPvc("files", "fast", "{}");
        lab.settle();
        assertThat(status().phase()).isEqualTo("Ready");
    }

    @Test
    void aPvcIsServedAsAFolderWhileNoOtherPodUsesIt() {
        lab.createPvc("files", "fast", "{}");
        lab.create(Kinds.SECRET, "mine", "{}");
        lab.createExport(Pvc.KIND, "files", "spec: {tokenSecretRef: mine}");
        lab.settle();
        assertThat(status().links().internal().volumes().get(0).formats())
                .extracting("format")
                .containsExactly("dir", "tar.gz");
        assertThat(lab.names(Kinds.SECRET)).contains("mine").doesNotContain("export-token-e");

        lab.create(
                Pod.KIND,
                "user",
                "spec: {containers: [{name: c}], volumes: [{name: v, persistentVolumeClaim: {claimName: files}}]}");
        lab.pass(Duration.ofSeconds(21));
        assertThat(readiness()).isEqualTo("False InUse: PersistentVolumeClaim default/files is in use");
        assertThat(lab.names(Pod.KIND)).containsExactly("user");
    }

    @Test
    void aSnapshotIsServedFromCopiesUnderTheOldNamesAfterItsVmHasGone() {
        lab.saveAndChange("Always", "fast");
        lab.delete(VmManifest.KIND, "a");
        lab.createExport(VmSnapshot.KIND, "s", "{}");
        lab.settle();

        assertThat(pod().pvcNames())
                .map(name -> lab.storage.read(lab.get(Pvc.KIND, name)))
                .isEqualTo(Lab.disks("old"));
        assertThat(status().links().internal().volumes()).extracting("name").containsExactly("a-root", "a-data");
        assertThat(status().links().internal().volumes().get(0).formats().get(0).url())
                .endsWith("/volumes/e-a-root/disk.img");
        assertThat(manifestData()).containsKeys("virtualmachine-manifest", "dv-a-data");
    }

    @Test
    void anIngressGivesExternalLinksAndOneWithNoRuleGivesNone() {
        String ingress =
                "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {namespace: kubevirt, name: i}, spec: {defaultBackend: {service: {name: virt-exportproxy}}%s}}";
        lab.cluster.load(ingress.formatted(""));
        exportVm("{}");
        assertThat(status().links().external()).isNull();

        lab.cluster.load(ingress.formatted(", rules: [{host: export.example.test}], tls: [{secretName: tls}]"));
        lab.cluster.put(
                Kinds.SECRET,
                new V1Secret()
                        .metadata(new V1ObjectMeta().namespace("kubevirt").name("tls"))
                        .putDataItem(
                                "tls.crt", (Lab.AUTHORITY.certificatePem() + Lab.AUTHORITY.keyPem()).getBytes(UTF_8)));
        lab.pass(Duration.ofSeconds(21));
        assertThat(status().links().external().cert())
                .isEqualTo(Lab.AUTHORITY.certificatePem().strip());
        assertThat(status().links().external().manifests().get(0).url())
                .isEqualTo(
                        "https://export.example.test/api/export.kubevirt.io/v1/namespaces/default/virtualmachineexports/e/external/manifests/all");
    }

    @Test
    void thePodIsReplacedWithItsCertificateAndFollowsTheSettings() {
        exportVm("{}");
        String first = Metadata.of(secretOf("certificates")).name();
        lab.cluster.load("""
{apiVersion: kubevirt.io/v1, kind: KubeVirt, metadata: {namespace: kubevirt, name: kubevirt}, status: {phase: Deployed},
 spec: {certificateRotateStrategy: {selfSigned: {server: {duration: 10m}}}, configuration: {developerConfiguration: {featureGates: [OCIExport]},
   tlsConfiguration: {minTLSVersion: VersionTLS12, ciphers: [TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256]}}}}""");
        lab.pass(Duration.ofSeconds(25));
        assertThat(Instant.parse(env("DEADLINE").orElseThrow()))
                .isEqualTo(pod().metadata().creationTimestamp().plus(Duration.ofMinutes(8)));
        assertThat(List.of(
                        env("TLS_MIN_VERSION").orElseThrow(),
                        env("TLS_CIPHER_SUITES").orElseThrow()))
                .containsExactly("771", "[49195]");
        assertThat(Lab.condition(status().conditions(), "OCIReady")).startsWith("False Unsupported");

        String second = Metadata.of(secretOf("certificates")).name();
        lab.patch(Pod.KIND, "virt-export-e", "status: {phase: Succeeded}");
        lab.pass(Duration.ofSeconds(45));
        assertThat(status().phase()).isEqualTo("Ready");
        assertThat(lab.names(Kinds.SECRET)).hasSize(2).doesNotContain(first, second);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
{kind: VirtualMachine, name: absent}                                  | False VMNotFound
{apiGroup: backup.kubevirt.io, kind: VirtualMachineBackup}            | False Unsupported: The export of a VirtualMachineBackup
{apiGroup: template.kubevirt.io, kind: VirtualMachineTemplate}        | False Unsupported: The export of a VirtualMachineTemplate
""")
    void anExportThatWaitsSaysWhyAndStillExpires(String source, String shown) {
        exportVm("spec: {ttlDuration: 1m, source: " + source + "}");
        assertThat(readiness()).startsWith(shown);
        assertThat(lab.names(Pod.KIND)).isEmpty();

        lab.pass(Duration.ofMinutes(1));
        assertThat(lab.names(VmExport.KIND)).isEmpty();
    }

    @Test
    void aDeathAfterAnyWriteStillGivesOneExporter() {
        FakeLab.killingAfterEachWrite(
                each -> {
                    each.saveAndChange("Halted", "fast");
                    each.createExport(VmSnapshot.KIND, "s", "{}");
                },
                each -> {},
                each -> {
                    assertThat(each.get(VmExport.KIND, "e").status().phase()).isEqualTo("Ready");
                    assertThat(each.names(Pod.KIND)).hasSize(1);
                    assertThat(each.names(Kinds.SECRET)).hasSize(2);
                });
    }
}
