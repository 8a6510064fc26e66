package io.windlass.virt.workloads;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.windlass.controller.Manager;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.csi.VolumeSnapshot;
import io.windlass.kubevirt.csi.VolumeSnapshotClass;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.kubevirt.snapshot.SnapshotMarks;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import io.windlass.kubevirt.snapshot.VmSnapshotContent;
import io.windlass.virt.snapshot.SnapshotController;
import io.windlass.virt.snapshot.SnapshotMetrics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotTest {
    private final FakeLab lab = FakeLab.started();

    private VmSnapshot snapshot() {
        return lab.get(VmSnapshot.KIND, "s");
    }

    private VmSnapshotContent content() {
        return lab.get(VmSnapshotContent.KIND, snapshot().contentName());
    }

    private void take(String runStrategy, String dataClass, String more) {
        lab.createVm(runStrategy, dataClass, "{}");
        lab.settle();
        take(more);
    }

    private void take(String more) {
        lab.createSnapshot("s", more);
        lab.settle();
    }

    @Test
    void aGuestIsFrozenExactlyWhileItsDisksAreCut() {
        List<Boolean> frozenAtCut = new ArrayList<>();
        lab.storage.onCut = () -> frozenAtCut.add(lab.guests.isFrozen() && lab.isLocked());
        take("Always", "fast", "{}");

        assertThat(frozenAtCut).containsExactly(true, true);
        assertThat(lab.guests.calls).containsExactly("freeze", "unfreeze");
        assertThat(lab.isLocked()).isFalse();
        VmSnapshot.Status status = snapshot().status();
        assertThat(List.of(status.phase(), status.readyToUse(), status.sourceUID()))
                .containsExactly(
                        "Succeeded",
                        true,
                        lab.get(VmManifest.KIND, "a").metadata().uid());
        assertThat(status.indications()).containsExactly("GuestAgent", "Online");
        assertThat(status.snapshotVolumes())
                .isEqualTo(new VmSnapshot.Volumes(List.of("root", "data"), List.of("init")));
        assertThat(content().metadata().owners()).isEmpty();
        assertThat(lab.names(VolumeSnapshot.KIND))
                .contains("vmsnapshot-" + snapshot().metadata().uid() + "-volume-root");
    }

    @Test
    void aGuestWithoutAnAgentIsNotFrozenAndTheSnapshotSaysSo() {
        lab.createVm("Always", "fast", "spec: {template: {metadata: {annotations: {stand-in/no-agent: ''}}}}");
        lab.settle();
        take("{}");

        assertThat(lab.guests.calls).isEmpty();
        assertThat(snapshot().status().indications()).containsExactly("NoGuestAgent", "Online");
    }

    @Test
    void aDiskThatCannotBeSnapshottedIsNamed() {
        take("Halted", "plain", "{}");

        assertThat(snapshot().isReady()).isTrue();
        assertThat(snapshot().status().indications()).containsExactly("PartialSnapshot");
        assertThat(snapshot().status().snapshotVolumes().excludedVolumes()).containsExactly("data", "init");
        assertThat(lab.warnings())
                .contains(
                        "PartialSnapshot: Volume data cannot be snapshotted: storage class plain has no VolumeSnapshotClass");
    }

    @Test
    void aSnapshotThatWouldHoldNoDiskChangesNothingAndFailsWithTheCause() {
        lab.delete(VolumeSnapshotClass.KIND, "disks");
        lab.createVm("Always", "fast", "{}");
        lab.settle();
        lab.cluster.clearLog();
        take("{}");
        assertThat(snapshot().trouble()).contains("storage class fast has no VolumeSnapshotClass");
        assertThat(lab.warnings()).anyMatch(warning -> warning.startsWith("NoVolumeSnapshotClass"));

        lab.pass(Duration.ofMinutes(6));
        assertThat(snapshot().hasFailed()).isTrue();
        assertThat(snapshot().trouble()).startsWith("snapshot deadline exceeded: Volume root");
        assertThat(snapshot().status().conditions())
                .filteredOn(condition -> condition.type().equals("Failure"))
                .extracting(condition -> condition.reason())
                .containsExactly("snapshot deadline exceeded");
        assertThat(lab.writtenKinds()).containsExactly("VirtualMachineSnapshot");
    }

    @Test
    void twoClassesNeedADefault() {
        lab.cluster.load(
                "{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotClass, metadata: {name: other}, driver: disks.example.test}");
        take("Halted", "fast", "{}");
        assertThat(snapshot().trouble()).contains("[disks, other], of which exactly one must be the default");

        lab.patch(
                VolumeSnapshotClass.KIND,
                "other",
                "metadata: {annotations: {snapshot.storage.kubernetes.io/is-default-class: 'true'}}");
        lab.pass(Duration.ofSeconds(40));
        assertThat(lab.list(VolumeSnapshot.KIND))
                .hasSize(2)
                .allMatch(each -> each.spec().volumeSnapshotClassName().equals("other"));
    }

    @Test
    void atTheDeadlineTheGuestIsThawedAndNothingIsLeft() {
        lab.storage.cuts = false;
        take("Always", "fast", "spec: {failureDeadline: 1m}");
        assertThat(lab.guests.isFrozen()).isTrue();

        lab.pass(Duration.ofMinutes(1));
        assertThat(snapshot().hasFailed()).isTrue();
        assertThat(lab.guests.calls).containsExactly("freeze", "unfreeze");
        assertThat(lab.isLocked()).isFalse();
        assertThat(lab.names(VmSnapshotContent.KIND)).isEmpty();
        assertThat(lab.names(VolumeSnapshot.KIND)).isEmpty();
    }

    @Test
    void withNoDeadlineAndNoControllerTheFreezeStillEndsAndALateCutIsIndicated() {
        lab.storage.cuts = false;
        take("Always", "fast", "spec: {failureDeadline: 0s}");
        lab.kill();
        assertThat(lab.guests.isFrozen()).isTrue();
        lab.pass(Duration.ofMinutes(5));
        assertThat(lab.guests.isFrozen()).isFalse();

        lab.storage.cuts = true;
        lab.restart();
        assertThat(snapshot().isReady()).isTrue();
        assertThat(snapshot().status().indications()).contains("QuiesceTimeout");
    }

    @Test
    void aMissingVmIsWaitedForWithOneWarning() {
        take("{}");
        lab.pass(Duration.ofSeconds(30));
        assertThat(Lab.condition(snapshot().status().conditions(), "Progressing"))
                .startsWith("False Source does not exist");
        assertThat(lab.warnings()).hasSize(1);
    }

    @Test
    void aFreezeThatFailsIsUndoneAndShownAndCutsNothing() {
        lab.guests.errors.put("freeze", "the agent is busy");
        take("Always", "fast", "{}");
        assertThat(snapshot().trouble()).contains("the agent is busy");
        assertThat(Lab.condition(snapshot().status().conditions(), "Progressing"))
                .startsWith("False In error state");
        assertThat(lab.guests.isFrozen()).isFalse();
        assertThat(lab.names(VolumeSnapshot.KIND)).isEmpty();

        lab.guests.errors.clear();
        lab.pass(Duration.ofSeconds(40));
        assertThat(snapshot().isReady()).isTrue();
        assertThat(snapshot().status().error()).isNull();
        assertThat(snapshot().status().indications()).containsExactly("GuestAgent", "Online");
    }

    @Test
    void aThawThatKeepsFailingDoesNotHoldTheLockForEver() {
        lab.guests.errors.put("unfreeze", "the agent is gone");
        take("Always", "fast", "spec: {failureDeadline: 1m}");
        assertThat(lab.isLocked()).isTrue();
        assertThat(snapshot().trouble()).contains("the agent is gone");

        lab.pass(Duration.ofMinutes(3));
        assertThat(lab.isLocked()).isFalse();
        assertThat(lab.guests.isFrozen()).isFalse();
    }

    @Test
    void aThawByWindowsItselfIsIndicated() {
        lab.guests.errors.put("unfreeze", "fsfreeze is limited to 10 seconds");
        take("Always", "fast", "{}");

        assertThat(snapshot().isReady()).isTrue();
        assertThat(snapshot().status().indications()).contains("QuiesceTimeout");
    }

    @Test
    void aQuotaIsFoundBeforeTheFreeze() {
        lab.cluster.admit(VolumeSnapshot.KIND, review -> {
            throw review.forbidden("exceeded quota: snapshots");
        });
        take("Always", "fast", "{}");

        assertThat(lab.guests.calls).doesNotContain("freeze");
        assertThat(snapshot().trouble()).contains("exceeded quota");
    }

    @Test
    void aStoppedVmWaitsForAPodThatWritesItsDisk() {
        lab.create(
                Pod.KIND,
                "writer",
                "spec: {containers: [{name: c}], volumes: [{name: v, persistentVolumeClaim: {claimName: a-data}}]}");
        take("Halted", "fast", "{}");
        assertThat(snapshot().trouble()).contains("pod writer can write to PVC a-data");

        lab.delete(Pod.KIND, "writer");
        lab.pass(Duration.ofSeconds(40));
        assertThat(snapshot().isReady()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"status: {snapshotInProgress: gone}", "{}"})
    void aLockOrAFinalizerThatNoSnapshotHoldsIsRemoved(String status) {
        lab.kill();
        lab.createVm("Halted", "fast", "metadata: {finalizers: [" + SnapshotMarks.SOURCE_FINALIZER + "]}");
        lab.patch(VmManifest.KIND, "a", status);
        assertThat(lab.isLocked()).isTrue();
        lab.restart();

        assertThat(lab.isLocked()).isFalse();
    }

    @Test
    void twoSnapshotsOfOneVmTakeTurns() {
        lab.createVm("Always", "fast", "{}");
        lab.settle();
        lab.createSnapshot("t", "{}");
        take("{}");

        assertThat(lab.list(VmSnapshot.KIND)).hasSize(2).allMatch(VmSnapshot::isReady);
        assertThat(lab.guests.calls).containsExactly("freeze", "unfreeze", "freeze", "unfreeze");
    }

    @Test
    void aRunningGuestIsSavedWithoutChangesThatAwaitARestart() {
        lab.createVm("Always", "fast", "{}");
        lab.settle();
        lab.patch(VmManifest.KIND, "a", "spec: {template: {spec: {hostname: later}}}");
        lab.patch(VirtualMachineInstance.KIND, "a", "spec: {domain: {memory: {guest: 2Gi}}}");
        lab.settle();
        take("{}");

        JsonObject saved = content().vm().json().object("spec", "template", "spec");
        assertThat(saved.has("hostname")).isFalse();
        assertThat(saved.object("domain", "memory").string("guest")).isEqualTo("2Gi");
    }

    @Test
    void theEmptyDestinationOfAVolumeMigrationIsNeverSaved() {
        lab.createVm("Always", "fast", "{}");
        lab.createPvc("empty", "fast", "{}");
        lab.settle();
        lab.patch(VmManifest.KIND, "a", """
        spec: {updateVolumesStrategy: Migration, template: {spec: {volumes: [
          {name: root, dataVolume: {name: a-root}}, {name: data, persistentVolumeClaim: {claimName: empty}}]}}}""");
        take("{}");

        assertThat(snapshot().trouble()).contains("volume migration");
        assertThat(lab.names(VolumeSnapshot.KIND)).isEmpty();
    }

    @Test
    void aLostVolumeSnapshotIsReportedAndNeverCutAgain() {
        take("Halted", "fast", "{}");
        lab.delete(VolumeSnapshot.KIND, content().volumeSnapshotNames().get(0));
        lab.settle();

        assertThat(snapshot().isReady()).isFalse();
        assertThat(snapshot().trouble()).endsWith("-volume-root) missing");
        assertThat(lab.names(VolumeSnapshot.KIND)).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"Delete, 0", "Retain, 2"})
    void deletionFollowsThePolicy(String policy, int left) {
        take("Halted", "fast", "spec: {deletionPolicy: " + policy + "}");
        lab.delete(VmSnapshot.KIND, "s");
        lab.settle();

        assertThat(lab.names(VmSnapshot.KIND)).isEmpty();
        assertThat(lab.names(VolumeSnapshot.KIND)).hasSize(left);
        assertThat(lab.list(VmSnapshotContent.KIND))
                .hasSize(left / 2)
                .allMatch(content -> content.metadata().finalizers().isEmpty());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
spec: {failureDeadline: soon}                          | spec.failureDeadline
spec: {source: {kind: Pod}}                            | spec.source must be a VirtualMachine
metadata: {labels: {velero.io/restore-name: friday}}   | Velero
""")
    void badInputFailsAtOnce(String change, String cause) {
        take("Always", "fast", change);

        assertThat(snapshot().hasFailed()).isTrue();
        assertThat(snapshot().trouble()).contains(cause);
        assertThat(lab.guests.calls).isEmpty();
    }

    @Test
    void theGaugeGivesTheTimeOfEachSnapshot() {
        take("Halted", "fast", "{}");
        lab.kill();
        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        Manager manager = lab.cluster.manager(builder -> builder.meters(meters));
        SnapshotController.register(manager, lab.guests, 1);
        SnapshotMetrics.register(manager);
        manager.start();
        lab.settle();

        assertThat(meters.scrape())
                .contains(
                        "kubevirt_vmsnapshot_succeeded_timestamp_seconds{name=\"a\",namespace=\"default\",snapshot_name=\"s\"} "
                                + (double) snapshot().status().creationTime().getEpochSecond());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDeathAfterAnyWriteLeavesNoGuestFrozenAndNoVmLocked(boolean deleted) {
        FakeLab.killingAfterEachWrite(
                each -> {
                    each.createVm("Always", "fast", "{}");
                    each.settle();
                    each.createSnapshot("s", "{}");
                },
                each -> {
                    if (deleted) {
                        each.delete(VmSnapshot.KIND, "s");
                    }
                },
                each -> {
                    assertThat(each.guests.isFrozen()).as("frozen").isFalse();
                    assertThat(each.isLocked()).as("locked").isFalse();
                    assertThat(each.list(VmSnapshot.KIND))
                            .hasSize(deleted ? 0 : 1)
                            .allMatch(VmSnapshot::isReady);
                    assertThat(each.names(VolumeSnapshot.KIND)).hasSize(deleted ? 0 : 2);
                });
    }
}
