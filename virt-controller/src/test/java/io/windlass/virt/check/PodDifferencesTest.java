package io.windlass.virt.check;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.kubernetes.client.openapi.models.V1Pod;
import io.kubernetes.client.openapi.models.V1Volume;
import io.windlass.daemon.check.Finding;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.resource.Kinds;
import io.windlass.virt.VmControllers;
import io.windlass.virt.config.ClusterConfig;
import io.windlass.virt.launcher.Launcher;
import io.windlass.virt.launcher.draft.ClusterLookup;
import io.windlass.virt.launcher.draft.LauncherOptions;
import io.windlass.virt.launcher.draft.PodPart;
import io.windlass.virt.launcher.draft.Purpose;
import io.windlass.virt.pods.LauncherPod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PodDifferencesTest {
    private static JsonObject yaml(String text) {
        return Yaml.objects(text).get(0);
    }

    @Test
    void bothDirectionsAreShownButNotTheServersDefaults() {
        JsonObject rendered = yaml(
                "spec: {containers: [{name: compute, command: [a, --qemu-timeout, 250s], env: [{name: NEW, value: a}], resources: {limits: {kvm: 1}}}]}");
        JsonObject live = yaml("""
                metadata: {labels: {added: later}}
                spec:
                  nodeName: a
                  hostNetwork: true
                  tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists}]
                  containers: [{name: compute, command: [a, --qemu-timeout, 301s], resources: {limits: {kvm: '1'}, requests: {kvm: '1'}}}]
                """);

        assertThat(PodDifferences.between(rendered, live))
                .map(Finding::field)
                .containsExactly(
                        "spec.containers[compute].env[NEW].name",
                        "spec.containers[compute].env[NEW].value",
                        "spec.hostNetwork");
    }

    @Test
    void aCommandIsShownFromWhereItDiffers() {
        String pod = "spec: {containers: [{name: compute, command: [" + "same, ".repeat(40) + "%s]}]}";

        assertThat(PodDifferences.between(yaml(pod.formatted("new")), yaml(pod.formatted("old"))))
                .singleElement()
                .asString()
                .contains("from item 41 on, the launcher pod has [\"old\"], and a new one would have [\"new\"]");
    }

    @ParameterizedTest
    @Tag("upstream")
    @ValueSource(strings = {"default.json", "emulation-without-image-volumes.json"})
    void noPodThatUpstreamStoredDiffers(String file) throws IOException {
        JsonObject recording =
                JsonObject.parse(Files.readString(Path.of(System.getProperty("upstream.data"), "launcher-pods", file)));
        ClusterLookup pvcs = ClusterLookup.of(recording.array("claims").objects().stream()
                .map(pvc -> pvc.with("kind", "PersistentVolumeClaim")
                        .edit("metadata", metadata -> metadata.with("namespace", "default")))
                .toList());
        ClusterConfig config = ClusterConfig.of(
                JsonObject.EMPTY.edit("spec", spec -> spec.with("configuration", recording.object("configuration"))));

        assertThat(recording.array("cases").objects())
                .isNotEmpty()
                .flatMap(sample -> {
                    VirtualMachineInstance vmi = VirtualMachineInstance.KIND.decode(sample.object("instance")
                            .edit("metadata", metadata -> metadata.with("uid", "INSTANCE-UID")));
                    LauncherOptions options =
                            LauncherOptions.withImage(new LauncherPod(sample.object("pod")).launcherImage());
                    return PodDifferences.between(
                            withoutImageVolumes(Launcher.render(
                                            vmi,
                                            Purpose.FIRST,
                                            options,
                                            config,
                                            pvcs,
                                            VmControllers.FEATURES.at(PodPart.class))
                                    .podOrThrow()),
                            sample.object("pod"));
                })
                .isEmpty();
    }

    /**
     * The API server of the recording had Kubernetes' gate for image volumes off, and dropped them with their mounts.
     */
    private static JsonObject withoutImageVolumes(JsonObject rendered) {
        V1Pod pod = Kinds.POD.decode(rendered);
        List<String> dropped = pod.getSpec().getVolumes().stream()
                .filter(volume -> volume.getImage() != null)
                .map(V1Volume::getName)
                .toList();
        pod.getSpec().getVolumes().removeIf(volume -> dropped.contains(volume.getName()));
        Iterables.concat(pod.getSpec().getContainers(), pod.getSpec().getInitContainers())
                .forEach(container -> container.getVolumeMounts().removeIf(mount -> dropped.contains(mount.getName())));
        return Kinds.POD.encode(pod);
    }
}
