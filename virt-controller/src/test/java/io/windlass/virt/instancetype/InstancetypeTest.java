package io.windlass.virt.instancetype;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.client.Patch;
import io.windlass.json.Amount;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.core.VirtualMachine;
import io.windlass.kubevirt.core.VmiPhase;
import io.windlass.kubevirt.instancetype.TypeObject;
import io.windlass.kubevirt.instancetype.TypeRole;
import io.windlass.kubevirt.k8s.ControllerRevision;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.OwnerReference;
import io.windlass.virt.rig.Guests;
import io.windlass.virt.rig.Leader;
import io.windlass.virt.rig.Rig;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(Leader.class)
class InstancetypeTest {
    private static final String TYPES = """
            {apiVersion: instancetype.kubevirt.io/v1beta1, kind: VirtualMachineClusterInstancetype, metadata: {name: small},
             spec: {cpu: {guest: 2, maxSockets: 8}, memory: {guest: 1Gi, maxGuest: 4Gi}}}
            ---
            {apiVersion: instancetype.kubevirt.io/v1beta1, kind: VirtualMachineInstancetype, metadata: {name: large},
             spec: {cpu: {guest: 4, maxSockets: 8}, memory: {guest: 2Gi, maxGuest: 4Gi}}}
            ---
            {apiVersion: instancetype.kubevirt.io/v1beta1, kind: VirtualMachineClusterPreference, metadata: {name: windows},
             spec: {cpu: {preferredCPUTopology: cores}, devices: {preferredInterfaceModel: e1000e, preferredDiskBus: sata, preferredTPM: {persistent: true}}}}
            """;
    private static final String SMALL =
            "spec: {instancetype: {name: small}, %s template: {spec: {domain: {memory: null}}}}";
    private static final Kind<TypeObject> CLUSTER_TYPE =
            TypeRole.INSTANCETYPE.kinds().get(1);

    private final Rig rig;

    InstancetypeTest(Leader leader) {
        rig = leader.rig();
        rig.load(TYPES);
    }

    private JsonObject domain() {
        return rig.vmi().spec().json().object("domain");
    }

    private List<ControllerRevision> copies() {
        return rig.cluster.list(ControllerRevision.KIND).stream()
                .filter(revision -> !revision.metadata().name().startsWith("revision-start"))
                .toList();
    }

    @Test
    void theGuestGetsBothAndTheTemplateGetsNeither() {
        rig.run(SMALL.formatted("preference: {name: windows},"));

        assertThat(domain().object("cpu")).isEqualTo(Guests.yaml("{sockets: 1, cores: 2, threads: 1, maxSockets: 8}"));
        assertThat(domain().object("devices")
                        .array("interfaces")
                        .objects()
                        .get(0)
                        .string("model"))
                .isEqualTo("e1000e");
        assertThat(domain().object("devices")
                        .array("disks")
                        .objects()
                        .get(0)
                        .object("disk")
                        .string("bus"))
                .isEqualTo("virtio");
        assertThat(rig.launcher().pvcAt("vm-state")).isPresent();
        assertThat(rig.vmi().metadata().annotations())
                .containsEntry("kubevirt.io/cluster-instancetype-name", "small")
                .containsEntry("kubevirt.io/cluster-preference-name", "windows");
        JsonObject stored = rig.vm().spec().json().object("template", "spec", "domain");
        assertThat(stored.keys()).containsExactlyInAnyOrder("devices", "firmware");
        assertThat(stored.object("devices"))
                .isEqualTo(Guests.vm("Always", "{}").spec().json().object("template", "spec", "domain", "devices"));
        assertThat(rig.vmCondition("RestartRequired")).isEqualTo("absent");
    }

    @Test
    void aCopyWithoutItsVersionIsReplacedAndKeptWhileTheGuestRuns() {
        rig.run(SMALL.formatted(""));
        ControllerRevision current = copies().get(0);
        JsonObject edited = current.data().edit("metadata", metadata -> metadata.with("generation", 7));
        Metadata old = Metadata.named(current.metadata().namespace(), "old")
                .withLabel("instancetype.kubevirt.io/object-kind", "VirtualMachineClusterInstancetype")
                .withOwner(current.metadata().owners().get(0));
        rig.cluster.client().create(ControllerRevision.KIND, new ControllerRevision(old, 0, edited));
        rig.cluster
                .client()
                .patch(
                        VirtualMachine.KIND,
                        rig.vm().metadata().key(),
                        Patch.merge(Guests.yaml("status: {instancetypeRef: {controllerRevisionRef: {name: old}}}"))
                                .onStatus());
        rig.settle();

        String replacement = TypeRole.INSTANCETYPE
                .revisionOf(rig.vm().spec(), rig.vm().status())
                .orElseThrow();
        assertThat(replacement).startsWith("guest-small-v1beta1-").endsWith("-7");
        assertThat(copies()).map(copy -> copy.metadata().name()).contains("old", replacement);

        rig.patch(VirtualMachine.KIND, "guest", "spec: {runStrategy: Halted}");
        assertThat(copies())
                .map(copy -> copy.metadata().name())
                .contains(replacement)
                .doesNotContain("old");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRevisionThatHasTheCopysNameIsUsedOnlyIfItHasItsData(boolean hasItsData) {
        JsonObject type = rig.cluster.get(CLUSTER_TYPE.raw(), ObjectKey.named("small"));
        String name = "guest-small-v1beta1-" + Metadata.of(type).uid() + "-1";
        JsonObject data = hasItsData ? type : type.with("spec", Guests.yaml("{cpu: {guest: 9}}"));
        rig.create(
                ControllerRevision.KIND,
                new ControllerRevision(Metadata.named(Guests.GUEST.namespace(), name), 0, data));

        rig.create(Guests.VM, Guests.vm("Always", SMALL.formatted("")));
        if (!hasItsData) {
            assertThat(Rig.message(rig.vm().status().conditions(), "Failure")).contains("unexpected data", name);
            assertThat(rig.vmis()).isEmpty();
            rig.delete(ControllerRevision.KIND, name);
            rig.pass(Duration.ofMinutes(10));
        }
        assertThat(domain().object("cpu").number("sockets", 0)).isEqualTo(2);
    }

    @Test
    void theCopyOfAnotherOwnerIsWaitedOutAndNeverUsed() {
        rig.create(Guests.VM, Guests.vm("Halted", "{metadata: {name: earlier}}"));
        Metadata owner = Metadata.of(rig.cluster.get(VirtualMachine.KIND.raw(), Guests.GUEST.sibling("earlier")));
        JsonObject type = rig.cluster.get(CLUSTER_TYPE.raw(), ObjectKey.named("small"));
        Metadata theirs = Metadata.named(
                        owner.namespace(),
                        "guest-small-v1beta1-" + Metadata.of(type).uid() + "-1")
                .withOwner(OwnerReference.controlling(VirtualMachine.KIND, owner));
        rig.create(ControllerRevision.KIND, new ControllerRevision(theirs, 0, type));
        rig.create(Guests.VM, Guests.vm("Always", SMALL.formatted("")));
        assertThat(rig.vmis()).isEmpty();

        rig.delete(VirtualMachine.KIND, "earlier");
        rig.pass(Duration.ofMinutes(10));
        assertThat(copies())
                .singleElement()
                .matches(copy -> copy.metadata().isControlledBy(rig.vm().metadata()));
        assertThat(rig.vmis()).hasSize(1);
    }

    @Test
    void theCopyIsTheOneThatVirtApiLooksFor() {
        rig.create(Guests.VM, Guests.vm("Halted", SMALL.formatted("")));

        String uid = Metadata.of(rig.cluster.get(CLUSTER_TYPE.raw(), ObjectKey.named("small")))
                .uid();
        assertThat(copies()).singleElement().satisfies(copy -> {
            assertThat(copy.metadata().name()).isEqualTo("guest-small-v1beta1-" + uid + "-1");
            assertThat(copy.metadata().labels())
                    .containsEntry("instancetype.kubevirt.io/object-name", "small")
                    .containsEntry("instancetype.kubevirt.io/object-version", "v1beta1");
            assertThat(copy.metadata().isControlledBy(rig.vm().metadata())).isTrue();
            assertThat(rig.vm()
                            .status()
                            .json()
                            .object("instancetypeRef", "controllerRevisionRef")
                            .string("name"))
                    .isEqualTo(copy.metadata().name());
        });
    }

    @Test
    void anEditOrADeletionOfTheTypeChangesNoVm() {
        rig.run(SMALL.formatted(""));
        rig.patch(CLUSTER_TYPE, "small", "spec: {memory: {guest: 3Gi}}");
        rig.delete(Guests.VMI, "guest");
        assertThat(domain().object("memory").string("guest")).isEqualTo("1Gi");

        rig.delete(CLUSTER_TYPE, ObjectKey.named("small"));
        rig.delete(Guests.VMI, "guest");
        assertThat(rig.phase()).isEqualTo(VmiPhase.RUNNING);
    }

    @Test
    void aLargerTypeReachesTheRunningGuest() {
        rig.run(SMALL.formatted(""));
        String uid = rig.vmi().metadata().uid();

        rig.patch(Guests.VM, "guest", "spec: {instancetype: {kind: virtualmachineinstancetypes, name: large}}");

        assertThat(rig.vmi().metadata().uid()).isEqualTo(uid);
        assertThat(rig.vmi().status().currentSockets()).contains(4L);
        assertThat(rig.vmi().status().memory().guestCurrent()).isEqualTo(Amount.parse("2Gi"));
        assertThat(rig.vmCondition("RestartRequired")).isEqualTo("absent");
    }

    @Test
    void aMissingTypeStopsNoGuestAndIsTakenUpWhenItAppears() {
        rig.run(SMALL.formatted(""));
        rig.patch(Guests.VM, "guest", "spec: {instancetype: {name: later}}");
        assertThat(rig.vmCondition("Failure"))
                .startsWith("True FailedFindInstancetype")
                .contains("later");
        assertThat(rig.phase()).isEqualTo(VmiPhase.RUNNING);

        rig.load(TYPES.replace("small", "later"));
        rig.pass(Duration.ofMinutes(1));
        assertThat(rig.vmCondition("Failure")).isEqualTo("absent");
    }

    @Test
    void aConflictNamesItsFieldAndGetsNoGuest() {
        rig.create(Guests.VM, Guests.vm("Always", "spec: {instancetype: {name: small}}"));

        assertThat(rig.vmis()).isEmpty();
        assertThat(rig.vmCondition("Failure")).contains("spec.domain.memory.guest");
    }

    @Test
    void aCopyInARetiredVersionIsNeverReplacedByTheLiveType() {
        rig.load("""
                {apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: old}, revision: 0,
                 data: {apiVersion: instancetype.kubevirt.io/v1alpha2, kind: VirtualMachineClusterInstancetype, spec: {cpu: {guest: 1}}}}""");
        rig.create(
                Guests.VM,
                Guests.vm(
                        "Always",
                        "spec: {instancetype: {name: small, revisionName: old}, template: {spec: {domain: {memory: null}}}}"));

        assertThat(rig.vmis()).isEmpty();
        assertThat(rig.vmCondition("Failure")).contains("older than v1beta1");
        assertThat(copies()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"expand, true", "expandAll, false"})
    void aPolicyWritesTheTypeIntoTheTemplate(String policy, boolean olderVmKeepsItsType) {
        rig.create(Guests.VM, Guests.vm("Halted", "metadata: {name: older}\n" + SMALL.formatted("")));
        rig.configure("{instancetype: {referencePolicy: " + policy + "}}");
        rig.run(SMALL.formatted(""));

        assertThat(rig.vm().spec().json().has("instancetype")).isFalse();
        assertThat(rig.vm()
                        .spec()
                        .json()
                        .object("template", "spec", "domain", "memory")
                        .string("guest"))
                .isEqualTo("1Gi");
        assertThat(rig.cluster.get(Guests.VM, Guests.key("older")).spec().json().has("instancetype"))
                .isEqualTo(olderVmKeepsItsType);
        assertThat(copies()).hasSize(olderVmKeepsItsType ? 1 : 0);
    }
}
