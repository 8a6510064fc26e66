package io.windlass.virt.hotplug;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.client.Patch;
import io.windlass.client.Verb;
import io.windlass.kubevirt.core.MigrationPhase;
import io.windlass.kubevirt.core.SpecList;
import io.windlass.kubevirt.core.VmiPhase;
import io.windlass.kubevirt.core.VolumeStatus;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Metadata;
import io.windlass.virt.rig.Guests;
import io.windlass.virt.rig.Leader;
import io.windlass.virt.rig.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Leader.class)
class HotplugTest {
    private final Rig rig;

    private final Leader leader;

    HotplugTest(Leader leader) {
        this.leader = leader;
        rig = leader.rig();
        rig.load(Guests.pvc("one", "ReadWriteMany") + Guests.pvc("two", "ReadWriteMany"));
        rig.run("{}");
    }

    private void guardOpenVolumes() {
        rig.always("a running pod holds each volume that the guest has open", () -> Plugs.areHeld(rig.cluster));
    }

    private List<String> plugged() {
        return rig.vmi().status().volumes().stream()
                .filter(VolumeStatus::isHotplugged)
                .map(volume -> volume.name() + " " + volume.phase())
                .toList();
    }

    private List<Set<String>> held() {
        return Plugs.attachmentPods(rig.cluster).stream()
                .<Set<String>>map(pod -> Set.copyOf(pod.pvcs().values()))
                .toList();
    }

    @Test
    void disksComeAndGoByTheTemplateWithoutARestart() {
        guardOpenVolumes();
        rig.editTemplate(Plugs.disks("one"));
        rig.editTemplate(Plugs.disks("one", "two"));
        assertThat(plugged()).containsExactly("one Ready", "two Ready");
        assertThat(held()).containsExactly(Set.of("one", "two"));
        assertThat(rig.launcher().pod().pvcNames()).isEmpty();

        rig.editTemplate(Plugs.disks("two"));
        assertThat(plugged()).containsExactly("two Ready");
        rig.editTemplate(Plugs.disks());
        assertThat(plugged()).isEmpty();
        assertThat(held()).isEmpty();
        assertThat(rig.vmCondition("RestartRequired")).isEqualTo("absent");
    }

    @Test
    void aDiskThatWasPluggedSinceTheStartMigratesToAnotherPvc() {
        rig.editTemplate(Plugs.disks("one"));
        rig.patch(Guests.VM, "guest", "spec: {updateVolumesStrategy: Migration}");
        rig.editTemplate(Plugs.disks("one").replace("claimName: one", "claimName: two"));

        assertThat(rig.vmCondition("RestartRequired")).isEqualTo("absent");
        assertThat(rig.migrations()).hasSize(1);
        assertThat(held()).containsExactly(Set.of("two"));
    }

    @Test
    void aPendingPodThatStartsJustBeforeItsDeletionStays() {
        rig.nodes.startsAttachmentPods = false;
        rig.editTemplate(Plugs.disks("one"));
        rig.cluster.onRequest(request -> {
            if (request.verb() == Verb.DELETE && request.key().name().startsWith("hp-volume-")) {
                rig.cluster
                        .client()
                        .patch(
                                Guests.POD,
                                request.key(),
                                Patch.merge(Guests.yaml("status: {phase: Running}"))
                                        .onStatus());
            }
        });
        rig.editTemplate(Plugs.disks("one", "two"));

        assertThat(held()).containsExactlyInAnyOrder(Set.of("one"), Set.of("one", "two"));
    }

    @Test
    void theOldPodStaysUntilItsSuccessorRuns() {
        guardOpenVolumes();
        rig.editTemplate(Plugs.disks("one"));
        rig.nodes.startsAttachmentPods = false;
        rig.editTemplate(Plugs.disks("one", "two"));

        assertThat(held()).containsExactlyInAnyOrder(Set.of("one"), Set.of("one", "two"));
        assertThat(plugged()).containsExactly("one Ready", "two AttachedToNode");
        assertThat(rig.vmi().status().volume("two").orElseThrow().attachPodUid())
                .isEmpty();
    }

    @Test
    void aVmWithAPluggedDiskComesBackAfterACrash() {
        rig.editTemplate(Plugs.disks("one"));
        String first = rig.vmi().metadata().uid();
        rig.nodes.end(rig.launcher(), "Failed");
        rig.settle();

        assertThat(rig.vmi().metadata().uid()).isNotEqualTo(first);
        assertThat(rig.phase()).isEqualTo(VmiPhase.RUNNING);
        assertThat(plugged()).containsExactly("one Ready");
        assertThat(held()).hasSize(1);
    }

    @Test
    void aLostAttachmentPodIsReplacedAndTheDiskStaysReady() {
        rig.editTemplate(Plugs.disks("one"));
        rig.always("the disk stays ready", () -> plugged().equals(List.of("one Ready")));
        Metadata lost = Plugs.attachmentPods(rig.cluster).get(0).metadata();
        rig.delete(AttachmentPod.KIND, lost.key());

        assertThat(Plugs.attachmentPods(rig.cluster))
                .singleElement()
                .extracting(pod -> pod.metadata().uid())
                .isNotEqualTo(lost.uid())
                .isEqualTo(rig.vmi().status().volume("one").orElseThrow().attachPodUid());
    }

    @Test
    void aMissingPvcShowsOnTheVmAndHoldsUpNoOther() {
        rig.editTemplate(Plugs.disks("absent", "one"));
        assertThat(plugged()).containsExactly("absent Pending", "one Ready");
        assertThat(rig.vmCondition("Failure"))
                .startsWith("True HotPlugVolumeError")
                .contains("PVC absent does not exist");

        rig.load(Guests.pvc("absent", "ReadWriteMany"));
        assertThat(plugged()).containsExactly("absent Ready", "one Ready");
        assertThat(rig.vmCondition("Failure")).isEqualTo("absent");
    }

    @Test
    void aPvcOfAnotherGuestIsPluggedOnlyOnceThatHasLetGo() {
        rig.boot(Guests.vmi("other", "spec: {volumes: [{name: root, persistentVolumeClaim: {claimName: one}}]}"));
        rig.editTemplate(Plugs.disks("one"));
        assertThat(held()).isEmpty();
        assertThat(rig.vmCondition("Failure")).contains("in use by VMI other");

        rig.delete(Guests.VMI, "other");
        assertThat(plugged()).containsExactly("one Ready");
    }

    @Test
    void aPluggedDiskFollowsAMigration() {
        guardOpenVolumes();
        rig.editTemplate(Plugs.disks("one"));
        rig.nodes.startsAttachmentPods = false;
        rig.migrate("move", "guest");
        assertThat(rig.vmi().status().migrationState()).isEmpty();

        rig.nodes.startsAttachmentPods = true;
        rig.settle();
        assertThat(rig.phase("move")).isEqualTo(MigrationPhase.SUCCEEDED);
        assertThat(Plugs.attachmentPods(rig.cluster))
                .singleElement()
                .extracting(pod -> pod.metadata().uid())
                .isEqualTo(rig.state("guest").json().string("targetAttachmentPodUID"))
                .isEqualTo(rig.vmi().status().volume("one").orElseThrow().attachPodUid());
    }

    @Test
    void aMediumIsInsertedChangedAndEjected() {
        String drive =
                "{domain: {devices: {disks: [{name: root, disk: {bus: virtio}}, {name: cd, cdrom: {bus: sata}}]}}}";
        String medium =
                "{volumes: [{name: root, containerDisk: {image: guest}}, {name: cd, persistentVolumeClaim: {claimName: %s, hotpluggable: true}}]}";
        rig.editTemplate(drive);
        assertThat(rig.vmCondition("RestartRequired")).startsWith("True");
        rig.delete(Guests.VMI, "guest");

        rig.editTemplate(medium.formatted("one"));
        rig.editTemplate(medium.formatted("two"));
        assertThat(held()).containsExactly(Set.of("two"));
        assertThat(plugged()).containsExactly("cd Ready");

        rig.editTemplate("{volumes: [{name: root, containerDisk: {image: guest}}]}");
        assertThat(held()).isEmpty();
        assertThat(rig.vmi().spec().names(SpecList.DISKS)).contains("cd");
        assertThat(rig.vmCondition("RestartRequired")).isEqualTo("absent");
    }

    @Test
    void requestsReachTheGuestAndThenTheTemplate() {
        rig.configure("{developerConfiguration: {featureGates: [HotplugVolumes]}}");
        rig.patch(
                Guests.VM,
                "guest",
                "status: {volumeRequests: [{addVolumeOptions: {name: one, disk: {disk: {bus: scsi}}, volumeSource: {persistentVolumeClaim: {claimName: one}}}}]}");
        assertThat(plugged()).containsExactly("one Ready");
        assertThat(rig.vm().spec().template().spec().names(SpecList.DISKS)).containsExactly("root", "one");
        assertThat(rig.vmCondition("RestartRequired")).isEqualTo("absent");

        rig.patch(Guests.VM, "guest", "status: {volumeRequests: [{removeVolumeOptions: {name: one}}]}");
        assertThat(plugged()).isEmpty();
        assertThat(rig.vm().spec().template().spec().names(SpecList.VOLUMES)).containsExactly("root");
        assertThat(rig.vm().status().volumeRequests()).isEmpty();
    }

    @Test
    void aUtilityVolumeHoldsAMigrationBackUntilItsTimeOut() {
        rig.patch(Guests.VMI, "guest", "spec: {utilityVolumes: [{name: backup, claimName: one}]}");
        assertThat(held()).containsExactly(Set.of("one"));
        rig.migrate("move", "guest");
        assertThat(rig.migration("move").status().condition("migrationBlockedByUtilityVolumes"))
                .isPresent();
        // Events are written in the background, so a process that is killed loses them.
        assertThat(rig.messages("UtilityVolumeMigrationPending")).hasSize(leader == Leader.STEADY ? 1 : 0);
        assertThat(rig.pods()).hasSize(1);

        rig.pass(Duration.ofSeconds(151));
        assertThat(rig.phase("move")).isEqualTo(MigrationPhase.FAILED);
    }

    @Test
    void aMemoryDumpIsNotedOnItsPvcAndIsNoDiskOfTheNextGuest() {
        rig.patch(Guests.VM, "guest", "status: {memoryDumpRequest: {claimName: one, phase: Associating}}");
        assertThat(rig.vm().status().memoryDumpRequest().orElseThrow().phase()).isEqualTo("Completed");
        assertThat(rig.cluster.get(Pvc.KIND, Guests.key("one")).annotation("kubevirt.io/memory-dump"))
                .isEqualTo("guest.dump");
        assertThat(held()).isEmpty();
        assertThat(rig.vmCondition("RestartRequired")).isEqualTo("absent");

        rig.delete(Guests.VMI, "guest");
        assertThat(rig.vmi().spec().names(SpecList.VOLUMES)).containsExactly("root");
        assertThat(rig.vm().spec().template().spec().names(SpecList.VOLUMES)).contains("one");

        rig.patch(Guests.VM, "guest", "status: {memoryDumpRequest: {phase: Dissociating, remove: true}}");
        assertThat(rig.vm().status().memoryDumpRequest()).isEmpty();
        assertThat(rig.vm().spec().template().spec().names(SpecList.VOLUMES)).containsExactly("root");
    }

    @Test
    void aMemoryDumpFailsWithItsGuest() {
        rig.nodes.startsAttachmentPods = false;
        rig.patch(Guests.VM, "guest", "status: {memoryDumpRequest: {claimName: one, phase: Associating}}");
        rig.delete(Guests.VMI, "guest");

        assertThat(rig.vm().status().memoryDumpRequest().orElseThrow().phase()).isEqualTo("Failed");
        assertThat(rig.vmi().spec().names(SpecList.VOLUMES)).containsExactly("root");
    }
}
