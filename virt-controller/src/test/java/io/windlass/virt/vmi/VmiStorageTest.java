package io.windlass.virt.vmi;

import static io.windlass.virt.rig.Guests.GUEST;
import static io.windlass.virt.rig.Guests.POD;
import static io.windlass.virt.rig.Guests.VM;
import static io.windlass.virt.rig.Guests.VMI;
import static io.windlass.virt.rig.Guests.key;
import static io.windlass.virt.rig.Guests.vm;
import static io.windlass.virt.rig.Guests.vmi;
import static io.windlass.virt.rig.Guests.withOwnVolume;
import static io.windlass.virt.rig.Guests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.events.Event;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiConfig;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiPhase;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Metadata;
import io.windlass.resource.OwnerReference;
import io.windlass.virt.pods.LauncherPod;
import io.windlass.virt.rig.Rig;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VmiStorageTest {
    private final Rig rig = new Rig();

    private static VirtualMachineInstance onVolume(String name) {
        return vmi(name, "spec: {volumes: [{name: root, dataVolume: {name: %s}}]}".formatted(name));
    }

    private String condition(String type) {
        return Rig.brief(rig.vmi().status().conditions(), type);
    }

    private void dataVolume(String name, String phase) {
        JsonObject volume = rig.cluster
                .load(
                        "{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataVolume, metadata: {name: %s}, spec: {}, status: {phase: %s}}"
                                .formatted(name, phase))
                .get(0);
        Metadata claim = Metadata.named("default", name)
                .withOwner(OwnerReference.controlling(DataVolume.KIND, Metadata.of(volume)));
        rig.create(Pvc.KIND, new Pvc(yaml("spec: {storageClassName: fast}").with("metadata", claim.json())));
    }

    private void advance(String name, String phase) {
        rig.patch(DataVolume.KIND, key(name), "status: {phase: %s}".formatted(phase));
    }

    private JsonObject claimInfo() {
        return rig.vmi().status().json().array("volumeStatus").objects().get(0).object("persistentVolumeClaimInfo");
    }

    @Test
    void withoutCdiAMissingClaimIsAwaitedAndThenDescribed() {
        rig.cluster.unregister(DataVolume.KIND);
        rig.cluster.unregister(CdiConfig.KIND);
        rig.start().playNode();
        rig.create(VMI, vmi("guest", "spec: {volumes: [{name: root, persistentVolumeClaim: {claimName: disk}}]}"));
        assertThat(rig.pods()).isEmpty();
        assertThat(condition("Synchronized")).isEqualTo("False FailedPvcNotFound");
        assertThat(condition("PodScheduled")).isEqualTo("False Unschedulable");
        assertThat(rig.eventReasons()).containsExactly("FailedPvcNotFound");
        assertThat(rig.cluster.events()).map(Event::type).containsOnly(Event.Type.NORMAL);

        rig.load("""
                {apiVersion: v1, kind: PersistentVolumeClaim,
                 metadata: {name: disk, annotations: {cdi.kubevirt.io/storage.preallocation: "true"}},
                 spec: {accessModes: [ReadWriteOnce], volumeMode: Filesystem, resources: {requests: {storage: 1Gi}}},
                 status: {capacity: {storage: 2Gi}}}""");
        assertThat(condition("Ready")).isEqualTo("True");
        assertThat(condition("PodScheduled")).isEqualTo("absent");
        assertThat(claimInfo()).isEqualTo(yaml("""
                {claimName: disk, accessModes: [ReadWriteOnce], volumeMode: Filesystem, capacity: {storage: 2Gi},
                 requests: {storage: 1Gi}, preallocated: true, filesystemOverhead: "0.055"}"""));

        rig.patch(Pvc.KIND, key("disk"), "status: {capacity: {storage: 4Gi}}");
        assertThat(claimInfo().object("capacity").string("storage")).isEqualTo("4Gi");
    }

    @Test
    void aGuestWaitsUntilItsVolumeIsFilled() {
        rig.start().playNode();
        rig.load("""
                {apiVersion: cdi.kubevirt.io/v1beta1, kind: CDIConfig, metadata: {name: config}, spec: {},
                 status: {filesystemOverhead: {global: "0.06", storageClass: {fast: "0.1"}}}}""");
        dataVolume("guest", "ImportInProgress");
        rig.create(VMI, onVolume("guest"));
        assertThat(rig.pods()).isEmpty();
        assertThat(condition("DataVolumesReady")).isEqualTo("Unknown NotAllDVsReady");

        rig.patch(DataVolume.KIND, GUEST, "status: {phase: Succeeded, conditions: [{type: Ready, status: 'True'}]}");
        assertThat(condition("DataVolumesReady")).isEqualTo("True AllDVsReady");
        assertThat(claimInfo().string("filesystemOverhead")).isEqualTo("0.1");
    }

    @Test
    void aFailedVolumeFailsTheVmi() {
        rig.start();
        dataVolume("guest", "Failed");
        rig.create(VMI, onVolume("guest"));

        assertThat(rig.phase()).isEqualTo(VmiPhase.FAILED);
        assertThat(rig.pods()).isEmpty();
    }

    @Test
    void aFailedTemporaryPodFailsTheVmi() {
        rig.start();
        dataVolume("guest", "WaitForFirstConsumer");
        rig.create(VMI, onVolume("guest"));
        assertThat(condition("Provisioning")).isEqualTo("True");

        rig.patch(POD, rig.pod().metadata().key(), "status: {phase: Failed}");
        assertThat(rig.phase()).isEqualTo(VmiPhase.FAILED);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void nineVmsWhoseVolumesFinishInAnyOrderGetOneRealPodEach(long seed) {
        rig.start().playNode();
        List<String> names = IntStream.range(0, 9).mapToObj(i -> "guest" + i).toList();
        for (String name : names) {
            dataVolume(name, "WaitForFirstConsumer");
            rig.create(VM, vm("Always", withOwnVolume(name, "{}")).editMetadata(metadata -> metadata.withName(name)));
        }
        assertThat(rig.pods()).hasSize(9).allMatch(LauncherPod::isTemporary);

        List<String> turns = new ArrayList<>(names);
        turns.addAll(names);
        Collections.shuffle(turns, new Random(seed));
        Set<String> begun = new HashSet<>();
        turns.forEach(name -> advance(name, begun.add(name) ? "ImportInProgress" : "Succeeded"));

        assertThat(rig.created(POD)).hasSize(18);
        assertThat(rig.pods()).hasSize(9).noneMatch(LauncherPod::isTemporary);
        assertThat(rig.cluster.list(VM)).allMatch(vm -> vm.status().ready());
        assertThat(condition(names.get(0), "Provisioning")).isEqualTo("absent");
    }

    private String condition(String name, String type) {
        return Rig.brief(rig.cluster.get(VMI, key(name)).status().conditions(), type);
    }
}
