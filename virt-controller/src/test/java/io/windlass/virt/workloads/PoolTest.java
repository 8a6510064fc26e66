package io.windlass.virt.workloads;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.json.Amount;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.k8s.ControllerRevision;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.pool.PoolMember;
import io.windlass.kubevirt.pool.VmPool;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.patch.Patches;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PoolTest {
    private static final String WITH_DISK =
            "spec: {virtualMachineTemplate: {spec: {dataVolumeTemplates: [{metadata: {name: disk}, spec: {source: {blank: {}}, storage: "
                    + Lab.DISK.formatted("fast")
                    + "}}], template: {spec: {volumes: [{name: root, dataVolume: {name: disk}}]}}}}}";

    private final FakeLab lab = FakeLab.started();

    private VmPool.Status status() {
        return lab.get(VmPool.KIND, "p").status();
    }

    private void start(int replicas, String more) {
        lab.createPool(replicas, more);
        lab.settle();
    }

    private void change(String changes) {
        lab.patch(VmPool.KIND, "p", changes);
        lab.settle();
    }

    private List<String> uids(Kind<?> kind) {
        return lab.list(kind.raw()).stream()
                .map(object -> Metadata.of(object).uid())
                .toList();
    }

    @Test
    void membersTakeTheLowestFreeIndexesAndIndexedNames() {
        lab.create(
                VmManifest.KIND,
                "p-1",
                "{metadata: {labels: {app: web}}, spec: {runStrategy: Halted, template: {spec: {domain: {devices: {}}}}}}");
        start(2, Patches.merge(Lab.yaml(WITH_DISK), Lab.yaml("""
spec:
  nameGeneration: {appendIndexToSecretRefs: true}
  virtualMachineTemplate: {spec: {template: {spec: {volumes: [
    {name: root, dataVolume: {name: disk}}, {name: c, configMap: {name: shared}}, {name: i, cloudInitNoCloud: {secretRef: {name: own}}}]}}}}""")).toString());

        assertThat(lab.names(VmManifest.KIND)).containsExactly("p-0", "p-1", "p-2");
        assertThat(lab.get(VmManifest.KIND, "p-1").metadata().owners()).isEmpty();
        assertThat(lab.get(VmManifest.KIND, "p-2").volumes().toString())
                .contains("\"disk-2\"", "\"shared\"", "\"own-2\"");
        assertThat(status()).isEqualTo(new VmPool.Status(2, 2, "app=web", List.of()));
    }

    @ParameterizedTest
    @CsvSource({"AscendingOrder, p-10", "DescendingOrder, p-0", "Oldest, p-10", "Newest, p-0"})
    void scaleInFollowsTheOrder(String order, String survivor) {
        start(11, "spec: {scaleInStrategy: {proactive: {selectionPolicy: {sortPolicy: " + order + "}}}}");
        change("spec: {replicas: 1}");

        assertThat(lab.names(VmManifest.KIND)).containsExactly(survivor);
    }

    @Test
    void byDefaultTheYoungestVmGoesFirst() {
        start(2, "{}");
        lab.pass(Duration.ofMinutes(1));
        change("spec: {replicas: 3}");
        change("spec: {replicas: 2}");

        assertThat(lab.names(VmManifest.KIND)).containsExactly("p-0", "p-1");
    }

    @Test
    void selectorsThatMatchTooFewDeleteThoseAndSaySo() {
        start(
                3,
                "spec: {scaleInStrategy: {proactive: {selectionPolicy: {selectors: {nodeSelectorRequirementMatcher: [{key: age, operator: Gt, values: ['5']}]}}}}}");
        lab.patch(VmManifest.KIND, "p-1", "spec: {template: {spec: {nodeSelector: {age: '10'}}}}");
        change("spec: {replicas: 1}");

        assertThat(lab.names(VmManifest.KIND)).containsExactly("p-0", "p-2");
        assertThat(Lab.condition(status().conditions(), "ReplicaFailure"))
                .startsWith("True FailedScaleIn: The pool has 1 too many");
    }

    @ParameterizedTest
    @ValueSource(strings = {"opportunistic", "unmanaged"})
    void whereTheUserScalesInADeletedVmGoes(String strategy) {
        start(3, "spec: {scaleInStrategy: {" + strategy + ": {}}}");
        change("spec: {replicas: 1}");
        lab.delete(VmManifest.KIND, "p-1");
        lab.settle();

        assertThat(lab.names(VmManifest.KIND)).containsExactly("p-0", "p-2");
    }

    @ParameterizedTest
    @CsvSource({"Offline, mine", "Disabled, imported"})
    void preservedDisksGoToTheNextVmOfTheIndex(String preservation, String data) {
        start(1, WITH_DISK);
        lab.storage.write(lab.get(Pvc.KIND, "disk-0"), "mine");
        change("spec: {replicas: 0, scaleInStrategy: {proactive: {statePreservation: " + preservation + "}}}");
        assertThat(lab.names(VmManifest.KIND)).isEmpty();
        change("spec: {replicas: 1}");

        assertThat(lab.disksOf("p-0")).containsExactly(data);
    }

    @Test
    void anUpdateStopsAtMaxUnavailableAndKeepsIdentityAndOthersMarks() {
        start(10, "spec: {maxUnavailable: 25%, virtualMachineTemplate: {metadata: {labels: {dropped: x}}}}");
        lab.patch(
                VmManifest.KIND,
                "p-0",
                "{metadata: {labels: {theirs: x}}, spec: {template: {spec: {domain: {firmware: {serial: kept}}}}}}");
        lab.guests.boots = false;
        change(
                "spec: {virtualMachineTemplate: {metadata: {labels: {dropped: null}}, spec: {template: {spec: {hostname: second}}}}}");
        assertThat(lab.readyGuests()).isEqualTo(8);

        lab.guests.boots = true;
        lab.settle();
        assertThat(lab.list(VirtualMachineInstance.KIND.raw()))
                .hasSize(10)
                .allMatch(vmi -> vmi.object("spec").string("hostname").equals("second"));
        VmManifest first = lab.get(VmManifest.KIND, "p-0");
        assertThat(first.metadata().labels()).containsOnlyKeys("app", "theirs", VmPool.REVISION_LABEL);
        assertThat(first.json()
                        .object("spec", "template", "spec", "domain", "firmware")
                        .string("serial"))
                .isEqualTo("kept");
        assertThat(lab.names(ControllerRevision.KIND))
                .filteredOn(name -> name.startsWith("p-"))
                .containsExactly("p-2");
    }

    @ParameterizedTest
    @CsvSource({"opportunistic, second", "unmanaged, ''"})
    void otherUpdateStrategiesRestartNothing(String strategy, String hostname) {
        start(2, "spec: {updateStrategy: {" + strategy + ": {}}}");
        List<String> before = uids(VirtualMachineInstance.KIND);
        lab.changePoolTemplate("{hostname: second}");
        lab.settle();

        assertThat(uids(VirtualMachineInstance.KIND)).isEqualTo(before);
        assertThat(lab.get(VmManifest.KIND, "p-0")
                        .json()
                        .object("spec", "template", "spec")
                        .string("hostname"))
                .isEqualTo(hostname);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
{domain: {memory: {guest: 1024Mi}, resources: {}, cpu: null}, tolerations: []} | false
{domain: {devices: {autoattachGraphicsDevice: false}}}                          | true
{domain: {devices: {rng: {}}}}                                                  | true
""")
    void onlyAChangeOfMeaningRestartsAGuest(String change, boolean restarts) {
        start(1, "{}");
        List<String> before = uids(VirtualMachineInstance.KIND);
        lab.changePoolTemplate(change);
        change("spec: {virtualMachineTemplate: {metadata: {annotations: {note: x}}}}");

        assertThat(uids(VirtualMachineInstance.KIND).equals(before)).isEqualTo(!restarts);
        assertThat(lab.get(VirtualMachineInstance.KIND, "p-0").metadata().label(VmPool.REVISION_LABEL))
                .contains("p-3");
    }

    @Test
    void changedDataVolumeTemplatesReplaceTheVmWithItsDisks() {
        start(1, WITH_DISK);
        lab.storage.write(lab.get(Pvc.KIND, "disk-0"), "mine");
        change(WITH_DISK.replace("1Gi", "3Gi"));

        assertThat(lab.disksOf("p-0")).containsExactly("imported");
        assertThat(lab.get(Pvc.KIND, "disk-0").request()).isEqualTo(Amount.parse("3Gi"));
    }

    @Test
    void aMemberShowsItsLastFailedStartBeforeItIsReplaced() {
        lab.guests.boots = false;
        start(1, "spec: {autohealing: {startUpFailureThreshold: 1}}");
        String uid = lab.get(VmManifest.KIND, "p-0").metadata().uid();
        lab.patch(VirtualMachineInstance.KIND, "p-0", "status: {phase: Failed}");
        lab.pass(Duration.ofSeconds(3));
        assertThat(lab.get(VmManifest.KIND.raw(), "p-0").object("status").string("printableStatus"))
                .isEqualTo("CrashLoopBackOff");

        lab.pass(Duration.ofSeconds(4));
        assertThat(lab.get(VmManifest.KIND, "p-0").metadata().uid()).isNotEqualTo(uid);
    }

    @Test
    void autohealingReplacesOnlyMembersAndOnlyAfterTheyHaveFailedLongEnough() {
        String broken =
                "{spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: absent}}], domain: {devices: {}}}}";
        lab.guests.boots = false;
        lab.create(
                VmManifest.KIND,
                "stranger",
                "{metadata: {labels: {app: web}}, spec: {runStrategy: Always, template: " + broken + "}}");
        start(
                1,
                "spec: {autohealing: {minFailingToStartDuration: 2m}, virtualMachineTemplate: {spec: {runStrategy: Halted, template: "
                        + broken + "}}}");
        lab.pass(Duration.ofMinutes(10));
        lab.patch(VmManifest.KIND, "p-0", "spec: {runStrategy: Always}");
        lab.settle();
        lab.patch(
                VirtualMachineInstance.KIND,
                "p-0",
                "status: {phase: Scheduling, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}");
        lab.patch(
                VirtualMachineInstance.KIND,
                "stranger",
                "status: {phase: Scheduling, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}");
        List<String> before = uids(VmManifest.KIND);
        lab.pass(Duration.ofSeconds(110));
        assertThat(lab.list(PoolMember.KIND)).allMatch(PoolMember::cannotStart);
        assertThat(uids(VmManifest.KIND)).isEqualTo(before);

        lab.pass(Duration.ofSeconds(20));
        assertThat(uids(VmManifest.KIND))
                .hasSize(2)
                .doesNotContain(before.get(0))
                .contains(before.get(1));
    }

    @Test
    void aPausedPoolChangesNothing() {
        start(1, "{}");
        change("spec: {paused: true, replicas: 3}");

        assertThat(lab.names(VmManifest.KIND)).containsExactly("p-0");
        assertThat(Lab.condition(status().conditions(), "ReplicaPaused")).startsWith("True");
    }

    @Test
    void aVmThatStopsMatchingIsLetGo() {
        start(1, "{}");
        lab.patch(VmManifest.KIND, "p-0", "metadata: {labels: {app: mine}}");
        lab.settle();
        lab.delete(VmPool.KIND, "p");
        lab.settle();

        assertThat(lab.names(VmManifest.KIND)).containsExactly("p-0");
        assertThat(lab.get(VmManifest.KIND, "p-0").metadata().finalizers()).doesNotContain(VmPool.FINALIZER);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
spec: {selector: {matchLabels: {app: other}}}                               | selector does not match
spec: {maxUnavailable: half}                                                | neither a number nor a percentage
spec: {scaleInStrategy: {proactive: {selectionPolicy: {sortPolicy: Big}}}}  | sortPolicy is Big
""")
    void badInputIsShownAndChangesNothing(String change, String cause) {
        start(1, "{}");
        lab.cluster.clearLog();
        change(change);

        assertThat(Lab.condition(status().conditions(), "ReplicaFailure")).contains(cause);
        assertThat(lab.writtenKinds()).containsExactly("VirtualMachinePool");
    }

    @ParameterizedTest
    @CsvSource({
        "403, exceeded quota, True FailedScaleOut",
        "500, failed calling webhook, True FailedScaleOut",
        "504, timeout, absent"
    })
    void aRefusalIsShownAndATimeOutIsNot(int code, String message, String shown) {
        lab.cluster.admit(VmManifest.KIND, review -> {
            throw review.failure(code, message);
        });
        start(5, "{}");

        assertThat(Lab.condition(status().conditions(), "ReplicaFailure")).startsWith(shown);
    }

    @Test
    void aDeathAfterAnyWriteOfAnUpdateAndAScaleInLosesNoPreservedDisk() {
        FakeLab.killingAfterEachWrite(
                each -> {
                    each.createPool(2, WITH_DISK);
                    each.settle();
                    each.patch(
                            VmPool.KIND,
                            "p",
                            "spec: {replicas: 1, scaleInStrategy: {proactive: {statePreservation: Offline}}}");
                    each.changePoolTemplate("{hostname: second}");
                },
                each -> {},
                each -> {
                    assertThat(each.list(VirtualMachineInstance.KIND.raw()))
                            .singleElement()
                            .matches(vmi -> vmi.object("spec").has("hostname"));
                    assertThat(each.names(VmManifest.KIND)).hasSize(1);
                    assertThat(each.names(Pvc.KIND)).containsExactly("disk-0", "disk-1");
                });
    }
}
