package io.windlass.virt.workloads;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.events.Event;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.clone.VmClone;
import io.windlass.kubevirt.csi.VolumeSnapshot;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmRestore;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CloneTest {
    private final FakeLab lab = FakeLab.started();

    private VmClone request() {
        return lab.get(VmClone.KIND, "c");
    }

    private void cloneVm(String dataClass, String more) {
        lab.createVm("Always", dataClass, "{}");
        lab.settle();
        lab.writeDisks("old");
        lab.cluster.clearLog();
        lab.createClone(more);
        lab.settle();
    }

    private JsonObject domainOfTarget() {
        return lab.get(VmManifest.KIND, "b").json().object("spec", "template", "spec", "domain");
    }

    @Test
    void aCloneThatComesBeforeItsSourceSaysSoOnceWithoutAWarning() {
        lab.createClone("{}");
        lab.pass(Duration.ofMinutes(1));

        assertThat(lab.cluster.events()).map(Event::reason).containsExactly("SourceDoesNotExist");
        assertThat(lab.warnings()).isEmpty();
    }

    @Test
    void aCloneHasTheDisksAndNoneOfTheIdentity() {
        cloneVm("fast", "{}");

        assertThat(request().status())
                .extracting("phase", "targetName", "snapshotName", "restoreName")
                .containsExactly("Succeeded", "b", null, null);
        assertThat(lab.disksOf("b")).isEqualTo(Lab.disks("old"));
        assertThat(lab.get(VmManifest.KIND, "b").pvcNames()).doesNotContain("a-root", "a-data");
        assertThat(domainOfTarget().toString()).doesNotContain("9204e6ee", "first", "02:00:00");
        assertThat(lab.names(VmSnapshot.KIND)).isEmpty();
        assertThat(lab.names(VmRestore.KIND)).isEmpty();

        lab.delete(VmManifest.KIND, "b");
        lab.settle();
        assertThat(lab.names(VmClone.KIND)).isEmpty();
    }

    @Test
    void theAddressesTheSerialTheFiltersAndThePatchesApply() {
        cloneVm("fast", """
spec:
  newMacAddresses: {default: "02:00:00:00:00:02"}
  newSMBiosSerial: 'second, "b"'
  labelFilters: ["*", "!^team/"]
  patches: ['{"op": "add", "path": "/metadata/labels/copy", "value": "yes"}']""");

        assertThat(domainOfTarget()
                        .object("devices")
                        .array("interfaces")
                        .objects()
                        .get(0)
                        .string("macAddress"))
                .isEqualTo("02:00:00:00:00:02");
        assertThat(domainOfTarget().object("firmware").string("serial")).isEqualTo("second, \"b\"");
        assertThat(lab.get(VmManifest.KIND, "b").metadata().labels()).containsOnlyKeys("app", "copy");
    }

    @Test
    void aUsersSnapshotIsClonedAndKept() {
        lab.saveAndChange("Halted", "fast");
        lab.createClone("spec: {source: {apiGroup: snapshot.kubevirt.io, kind: VirtualMachineSnapshot, name: s}}");
        lab.settle();

        assertThat(lab.disksOf("b")).isEqualTo(Lab.disks("old"));
        assertThat(lab.get(VmSnapshot.KIND, "s").metadata().isDeleting()).isFalse();
    }

    @Test
    void theSnapshotStaysUntilEveryNewPvcIsBound() {
        cloneVm("late", "spec: {volumeNamePolicy: PrefixTargetName}");
        assertThat(request().hasSucceeded()).isTrue();
        assertThat(lab.names(VmSnapshot.KIND))
                .containsExactly(request().status().snapshotName());

        lab.patch(Pvc.KIND, "b-data", "metadata: {annotations: {volume.kubernetes.io/selected-node: node2}}");
        lab.settle();
        assertThat(lab.disksOf("b")).isEqualTo(Lab.disks("old"));
        assertThat(lab.names(VmSnapshot.KIND)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
spec: {target: {name: a}}                                       | VM a exists already
spec: {labelFilters: ['(']}                                     | spec.labelFilters: ( is not a regular expression
spec: {template: {labelFilters: ['((a{999}){999}){999}']}}      | multiply to more than 1000
spec: {newMacAddresses: {eth7: 02-00-00-00-00-02}}              | names [eth7]
spec: {patches: ['{"op": "remove", "path": "/spec/nothing"}']}  | operation 1 (remove /spec/nothing)
metadata: {labels: {velero.io/restore-name: friday}}            | Velero
""")
    void badInputFailsBeforeAnythingIsChanged(String change, String cause) {
        cloneVm("fast", change);

        assertThat(Lab.condition(request().status().conditions(), "Ready"))
                .startsWith("False Failed")
                .contains(cause);
        assertThat(lab.warnings()).anyMatch(warning -> warning.contains(cause));
        assertThat(lab.writtenKinds()).containsExactly("VirtualMachineClone");
    }

    @Test
    void persistentStateIsNeverCloned() {
        lab.createPvc("tpm", "fast", "metadata: {labels: {persistent-state-for: a}}");
        cloneVm("fast", "{}");

        assertThat(Lab.condition(request().status().conditions(), "Ready"))
                .startsWith("False Failed")
                .contains("TPM");
    }

    @Test
    void aDiskThatCannotBeSnapshottedIsWaitedFor() {
        cloneVm("plain", "{}");

        assertThat(Lab.condition(request().status().conditions(), "Ready"))
                .contains("storage class plain has no VolumeSnapshotClass");
        assertThat(lab.writtenKinds()).containsExactly("VirtualMachineClone");
    }

    @Test
    void aSnapshotThatFailsFailsTheClone() {
        lab.storage.cuts = false;
        cloneVm("fast", "{}");
        lab.pass(Duration.ofMinutes(5));

        assertThat(Lab.condition(request().status().conditions(), "Ready"))
                .startsWith("False Failed")
                .contains("deadline exceeded");
        assertThat(lab.names(VmSnapshot.KIND)).isEmpty();
    }

    @Test
    void aDeathAfterAnyWriteStillGivesOneWholeClone() {
        FakeLab.killingAfterEachWrite(
                each -> {
                    each.createVm("Halted", "fast", "{}");
                    each.settle();
                    each.writeDisks("old");
                    each.createClone("{}");
                },
                each -> {},
                each -> {
                    assertThat(each.get(VmClone.KIND, "c").hasSucceeded()).isTrue();
                    assertThat(each.disksOf("b")).isEqualTo(Lab.disks("old"));
                    assertThat(each.names(Pvc.KIND)).hasSize(4);
                    assertThat(each.names(VolumeSnapshot.KIND)).isEmpty();
                });
    }
}
