package io.windlass.virt.workloads;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.client.Patch;
import io.windlass.json.Amount;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiAnnotations;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.instancetype.TypeRole;
import io.windlass.kubevirt.k8s.ControllerRevision;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.snapshot.SnapshotMarks;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmRestore;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import io.windlass.resource.Metadata;
import io.windlass.time.Cancellable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestoreTest {
    private static final String IN_PLACE = "spec: {volumeRestorePolicy: InPlace}";

    private final FakeLab lab = FakeLab.started();

    private VmRestore restore() {
        return lab.get(VmRestore.KIND, "r");
    }

    private void restore(String target, String more) {
        lab.createRestore(target, more);
        lab.settle();
    }

    @Test
    void theVmGetsItsSavedSpecAndDisksAndOnlyItsOldDataVolumeGoes() {
        lab.saveAndChange("Halted", "fast");
        lab.patch(
                VmManifest.KIND,
                "a",
                "{metadata: {labels: {later: x}}, spec: {runStrategy: Manual, template: {spec: {hostname: later}}}}");
        restore("a", "spec: {volumeRestoreOverrides: [{volumeName: data, restoreName: mine, labels: {b: c}}]}");

        assertThat(restore().isComplete()).isTrue();
        assertThat(lab.disksOf("a")).isEqualTo(Lab.disks("old"));
        VmManifest vm = lab.get(VmManifest.KIND, "a");
        assertThat(vm.metadata().labels()).containsKey("later");
        assertThat(vm.json().object("spec").string("runStrategy")).isEqualTo("Manual");
        assertThat(vm.json().object("spec", "template", "spec").has("hostname")).isFalse();
        String root = "restore-" + restore().metadata().uid() + "-root";
        assertThat(lab.names(Pvc.KIND)).containsExactlyInAnyOrder("a-data", "mine", root);
        assertThat(restore().status().deletedDataVolumes()).containsExactly("a-root");
        assertThat(lab.get(Pvc.KIND, root).metadata().annotations())
                .containsOnlyKeys(CdiAnnotations.POPULATED_FOR, SnapshotMarks.LAST_RESTORE, SnapshotMarks.RESTORE_NAME);
        Pvc mine = lab.get(Pvc.KIND, "mine");
        assertThat(mine.metadata().labels()).containsEntry("tier", "gold").containsEntry("b", "c");
        assertThat(mine.request()).isEqualTo(Amount.parse("2Gi"));
        assertThat(mine.metadata().isControlledBy(vm.metadata())).isTrue();
        assertThat(lab.isLocked()).isFalse();
    }

    @Test
    void aNewVmIsHaltedAndPatchedAndTheSourceIsUntouched() {
        lab.saveAndChange("Always", "fast");
        restore("b", """
spec: {volumeRestorePolicy: PrefixTargetName, patches: ['{"op": "add", "path": "/spec/template/spec/hostname", "value": "b"}']}""");

        assertThat(lab.disksOf("b")).isEqualTo(Lab.disks("old"));
        assertThat(lab.disksOf("a")).isEqualTo(Lab.disks("new"));
        VmManifest vm = lab.get(VmManifest.KIND, "b");
        assertThat(vm.pvcNames()).containsExactly("b-root", "b-data");
        assertThat(vm.json().object("spec", "template", "spec").string("hostname"))
                .isEqualTo("b");
        assertThat(lab.names(VirtualMachineInstance.KIND)).containsExactly("a");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
b     | spec: {patches: ['{"op": "remove", "path": "/spec/nothing"}']}             | spec.patches do not apply: operation 1 (remove /spec/nothing)
b     | spec: {patches: [oops]}                                                    | operation 1 is not a JSON object
other | {}                                                                         | target already exists: VM other is not the VM
a     | spec: {volumeRestorePolicy: PrefixTargetName}                              | The name of PVC a-root is taken
b     | spec: {volumeRestoreOverrides: [{volumeName: data, restoreName: a-data}]}  | The name of PVC a-data is taken
a     | spec: {volumeRestoreOverrides: [{volumeName: dta, restoreName: x}]}        | names the volume dta
b     | spec: {volumeRestorePolicy: InPlace}                                       | since VM a uses it
a     | spec: {volumeRestorePolicy: Sideways}                                      | none of [RandomizeNames, InPlace, PrefixTargetName]
a     | metadata: {labels: {velero.io/restore-name: friday}}                       | Velero
denied | {}                                                                        | the name is not allowed
""")
    void badInputFailsBeforeAnythingIsChanged(String target, String change, String cause) {
        lab.create(VmManifest.KIND, "other", "spec: {runStrategy: Halted, template: {spec: {domain: {devices: {}}}}}");
        lab.cluster.admit(VmManifest.KIND, review -> {
            if (Metadata.of(review.object()).name().equals("denied")) {
                throw review.denied("the name is not allowed");
            }
            return review.object();
        });
        lab.saveAndChange("Halted", "fast");
        restore(target, change);

        assertThat(restore().failure().orElseThrow()).contains(cause);
        assertThat(lab.warnings()).anyMatch(warning -> warning.contains(cause));
        assertThat(lab.writtenKinds()).containsExactly("VirtualMachineRestore");
        assertThat(restore().metadata().owners()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "FailImmediate, true, true, new",
        "WaitGracePeriod, false, true, new",
        "WaitEventually, false, false, new",
        "StopTarget, false, false, old"
    })
    void aRunningTargetIsTreatedByThePolicy(String policy, boolean failsAtOnce, boolean failsLater, String data) {
        lab.saveAndChange("Always", "fast");
        restore("a", "spec: {targetReadinessPolicy: " + policy + "}");
        assertThat(restore().failure().isPresent()).isEqualTo(failsAtOnce);

        lab.pass(Duration.ofMinutes(5));
        assertThat(restore().failure().isPresent()).isEqualTo(failsLater);
        assertThat(lab.disksOf("a")).isEqualTo(Lab.disks(data));
        assertThat(lab.isLocked()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"403, exceeded quota, true", "500, failed calling webhook, true", "504, timeout, false"})
    void aRefusedPvcIsShownAndRetriedAndATimeOutIsNotShown(int code, String message, boolean shown) {
        lab.saveAndChange("Halted", "fast");
        Cancellable refusing = lab.cluster.admit(Pvc.KIND, review -> {
            throw review.failure(code, message);
        });
        restore("a", "{}");
        assertThat(Lab.condition(restore().status().conditions(), "Progressing").contains(message))
                .isEqualTo(shown);

        refusing.cancel();
        lab.pass(Duration.ofSeconds(40));
        assertThat(lab.disksOf("a")).isEqualTo(Lab.disks("old"));
    }

    @ParameterizedTest
    @CsvSource({"403, false", "504, true"})
    void aDeletedRestoreWaitsForAPvcThatMayStillLand(int code, boolean waits) {
        lab.saveAndChange("Halted", "fast");
        List<String> before = lab.names(Pvc.KIND);
        List<JsonObject> sent = new ArrayList<>();
        Cancellable failing = lab.cluster.admit(Pvc.KIND, review -> {
            if (review.request().isDryRun()) {
                return review.object();
            }
            sent.add(review.object());
            throw review.failure(code, "no");
        });
        restore("a", "{}");
        lab.delete(VmRestore.KIND, "r");
        lab.pass(Duration.ofSeconds(20));
        assertThat(lab.isLocked()).isFalse();
        assertThat(lab.names(VmRestore.KIND)).hasSize(waits ? 1 : 0);

        failing.cancel();
        if (waits) {
            lab.client.create(Pvc.KIND.raw(), sent.get(0));
        }
        lab.pass(Duration.ofMinutes(1));
        assertThat(lab.names(Pvc.KIND)).isEqualTo(before);
        assertThat(lab.names(VmRestore.KIND)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"Halted, true", "Always, false"})
    void aWebhookThatIsDownIsNamedInTheReasonAndStopsNoGuest(String runStrategy, boolean locked) {
        lab.saveAndChange(runStrategy, "fast");
        lab.cluster.admit(Pvc.KIND, review -> {
            throw review.failure(500, "failed calling webhook \"checker\"");
        });
        restore("a", "spec: {targetReadinessPolicy: StopTarget}");
        assertThat(restore().status().conditions())
                .hasSize(2)
                .allMatch(told -> told.reason().contains("checker"));
        assertThat(lab.isLocked()).isEqualTo(locked);
        assertThat(lab.guests.calls).doesNotContain("stop");

        lab.delete(VmRestore.KIND, "r");
        lab.settle();
        assertThat(lab.names(VmRestore.KIND)).isEmpty();
    }

    @Test
    void aNewVmDoesWithoutTheMemoryDumpOfItsSource() {
        lab.createPvc("dump", "fast", "{}");
        lab.createVm("Halted", "fast", "{}");
        lab.client.patch(
                VmManifest.KIND,
                lab.key("a"),
                Patch.json(
                        List.of(
                                Lab.yaml(
                                        "{op: add, path: /spec/template/spec/volumes/-, value: {name: dump, memoryDump: {claimName: dump}}}"))));
        lab.settle();
        lab.saveAndChange();
        restore("b", "{}");
        assertThat(restore().failure()).isEmpty();
        assertThat(lab.get(VmManifest.KIND, "b").volume("dump")).isEmpty();
    }

    @Test
    void aRequestToStartWaitsForTheRestore() {
        lab.saveAndChange("Manual", "fast");
        lab.storage.provisionsFromSnapshots = false;
        restore("a", "{}");
        lab.patch(VmManifest.KIND, "a", "status: {stateChangeRequests: [{action: Start}]}");
        lab.settle();
        assertThat(lab.names(VirtualMachineInstance.KIND)).isEmpty();

        lab.storage.provisionsFromSnapshots = true;
        lab.settle();
        assertThat(lab.get(VirtualMachineInstance.KIND, "a").spec().pvcUses())
                .hasSize(2)
                .allMatch(use -> use.pvcName().startsWith("restore-"));
    }

    @Test
    void inPlaceDeletesNoDiskUntilTheStorageHasShownThatItCanRestore() {
        lab.saveAndChange("Halted", "late");
        lab.storage.provisionsFromSnapshots = false;
        restore("a", IN_PLACE);
        lab.pass(Duration.ofMinutes(1));
        assertThat(lab.disksOf("a")).isEqualTo(Lab.disks("new"));
        assertThat(Lab.condition(restore().status().conditions(), "Progressing"))
                .isEqualTo("True Waiting for trial PVCs");

        lab.storage.provisionsFromSnapshots = true;
        lab.settle();
        lab.patch(Pvc.KIND, "a-data", "metadata: {annotations: {volume.kubernetes.io/selected-node: node2}}");
        lab.settle();
        assertThat(restore().isComplete()).isTrue();
        assertThat(lab.disksOf("a")).isEqualTo(Lab.disks("old"));
        assertThat(lab.names(Pvc.KIND)).containsExactly("a-data", "a-root");
    }

    @Test
    void aDeletedSnapshotIsKeptUntilTheRestoredPvcsHaveItsData() {
        lab.saveAndChange("Halted", "late");
        restore("a", "spec: {volumeRestoreOverrides: [{volumeName: data, restoreName: empty}]}");
        assertThat(restore().isComplete()).isTrue();
        lab.delete(VmSnapshot.KIND, "s");
        lab.settle();
        assertThat(Lab.condition(lab.get(VmSnapshot.KIND, "s").status().conditions(), "Progressing"))
                .endsWith("read by PVC empty");

        lab.patch(Pvc.KIND, "empty", "metadata: {annotations: {volume.kubernetes.io/selected-node: node2}}");
        lab.settle();
        assertThat(lab.disksOf("a")).isEqualTo(Lab.disks("old"));
        assertThat(lab.names(VmSnapshot.KIND)).isEmpty();
    }

    @Test
    void aDiskThatTheSnapshotLacksStaysAndIsNeverShared() {
        lab.saveAndChange("Halted", "plain");
        restore("b", "{}");
        assertThat(restore().failure().orElseThrow()).contains("lacks PVC a-data");

        lab.delete(VmRestore.KIND, "r");
        lab.settle();
        restore("a", "{}");
        assertThat(lab.disksOf("a")).containsExactly("old root", "new data");
    }

    @Test
    void theInstanceTypeOfAStoppedVmIsSavedAndComesBack() {
        lab.createVm("Halted", "fast", "{}");
        lab.settle();
        lab.create(ControllerRevision.KIND, "a-small-1", """
{revision: 0, data: {apiVersion: instancetype.kubevirt.io/v1beta1, kind: VirtualMachineClusterPreference, metadata: {name: small}, spec: {}},
 metadata: {labels: {instancetype.kubevirt.io/object-name: small, instancetype.kubevirt.io/object-version: v1beta1}}}""");
        lab.patch(
                VmManifest.KIND,
                "a",
                "status: {preferenceRef: {name: small, kind: VirtualMachineClusterPreference, controllerRevisionRef: {name: a-small-1}}}");
        lab.patch(VmManifest.KIND, "a", "spec: {preference: {name: small, kind: VirtualMachineClusterPreference}}");
        lab.saveAndChange();
        JsonObject data = lab.get(ControllerRevision.KIND, "a-small-1").data();
        lab.delete(ControllerRevision.KIND, "a-small-1");
        restore("b", "{}");
        lab.delete(VmSnapshot.KIND, "s");
        lab.settle();

        VmManifest vm = lab.get(VmManifest.KIND, "b");
        assertThat(vm.revisionName(TypeRole.PREFERENCE)).contains("b-small-1");
        assertThat(lab.get(ControllerRevision.KIND, "b-small-1").data()).isEqualTo(data);
        assertThat(lab.get(ControllerRevision.KIND, "b-small-1").metadata().isControlledBy(vm.metadata()))
                .isTrue();
        assertThat(lab.names(ControllerRevision.KIND)).doesNotContain("s-small-1");
    }

    @Test
    void stateThatWasNotSavedIsLeftAlone() {
        lab.createPvc("tpm", "plain", "metadata: {labels: {persistent-state-for: a}}");
        lab.saveAndChange("Halted", "fast");
        assertThat(lab.get(VmSnapshot.KIND, "s").status().indications()).containsExactly("PartialSnapshot");
        restore("a", "{}");

        assertThat(restore().isComplete()).isTrue();
        assertThat(lab.get(Pvc.KIND, "tpm").metadata().labels()).containsEntry("persistent-state-for", "a");
    }

    @ParameterizedTest
    @CsvSource({"RandomizeNames, false", "RandomizeNames, true", "InPlace, false", "InPlace, true"})
    void afterADeathAtAnyWriteTheVmHasAWholeSetOfDisksAndItsState(String policy, boolean deleted) {
        Set<String> outcomes = new TreeSet<>();
        FakeLab.killingAfterEachWrite(
                each -> {
                    each.createPvc("tpm", "fast", "metadata: {labels: {persistent-state-for: a}}");
                    each.createVm("Halted", "fast", "{}");
                    each.settle();
                    each.storage.write(each.get(Pvc.KIND, "tpm"), "old");
                    each.saveAndChange();
                    each.storage.write(each.get(Pvc.KIND, "tpm"), "new");
                    each.createRestore("a", "spec: {volumeRestorePolicy: " + policy + "}");
                },
                each -> {
                    if (deleted) {
                        each.delete(VmRestore.KIND, "r");
                    }
                },
                each -> {
                    List<Pvc> state = each.list(Pvc.KIND).stream()
                            .filter(pvc ->
                                    pvc.metadata().label("persistent-state-for").isPresent())
                            .toList();
                    assertThat(state).hasSize(1);
                    String word = each.storage.read(state.get(0));
                    outcomes.add(word);
                    assertThat(each.disksOf("a")).isEqualTo(Lab.disks(word));
                    assertThat(each.isLocked()).as("locked").isFalse();
                    // A death during a PVC's create holds up the deletion, though not the VM.
                    each.pass(Duration.ofSeconds(deleted ? 40 : 0));
                    assertThat(each.list(VmRestore.KIND))
                            .hasSize(deleted ? 0 : 1)
                            .allMatch(VmRestore::isComplete);
                    assertThat(each.names(Pvc.KIND)).hasSize(word.equals("old") && !policy.equals("InPlace") ? 4 : 3);
                });
        assertThat(outcomes).isEqualTo(deleted ? Set.of("new", "old") : Set.of("old"));
    }
}
