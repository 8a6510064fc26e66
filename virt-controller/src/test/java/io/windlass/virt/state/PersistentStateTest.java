package io.windlass.virt.state;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.windlass.client.Request;
import io.windlass.client.Verb;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.core.MigrationPhase;
import io.windlass.kubevirt.core.VmiMigration;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.rig.Guests;
import io.windlass.virt.rig.Leader;
import io.windlass.virt.rig.Rig;
import io.windlass.virt.rig.StandInNodes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(Leader.class)
class PersistentStateTest {
    private static final String TPM = "spec: {template: {spec: {domain: {devices: {tpm: {persistent: true}}}}}}";

    private final Rig rig;

    PersistentStateTest(Leader leader) {
        rig = leader.rig();
    }

    private List<String> pvcs() {
        return rig.cluster.list(Pvc.KIND).stream().map(Pvc::name).toList();
    }

    private String mounted() {
        return rig.launcher().pvcAt("vm-state").orElseThrow();
    }

    private String runWithState() {
        rig.run(TPM);
        rig.always(
                "some PVC has the state label",
                () -> rig.cluster.list(Pvc.KIND).stream()
                        .anyMatch(pvc ->
                                pvc.metadata().label("persistent-state-for").isPresent()));
        return mounted();
    }

    @Test
    void oneStatePvcServesEveryStartAndGoesOnlyWithItsVm() {
        rig.run(TPM);
        String first = mounted();
        assertThat(rig.vmi().status().volume("persistent-state-for-this-vm")).isPresent();

        rig.editTemplate("{domain: {devices: {tpm: null}}}");
        rig.delete(Guests.VMI, "guest");
        assertThat(rig.launcher().pvcAt("vm-state")).isEmpty();
        rig.patch(Guests.VM, "guest", TPM);
        rig.delete(Guests.VMI, "guest");
        assertThat(pvcs()).containsExactly(first).containsExactly(mounted());

        rig.delete(Guests.VM, "guest");
        assertThat(pvcs()).isEmpty();
    }

    @Test
    void aDeletedNamesakesStateIsNotTakenOver() {
        rig.cluster.delayGarbageCollection(Duration.ofHours(1));
        rig.run(TPM);
        String first = mounted();
        rig.delete(Guests.VM, "guest");
        rig.run(TPM);

        assertThat(pvcs()).contains(first);
        assertThat(mounted()).isNotEqualTo(first);
    }

    @Test
    void aMigrationHandsTheStateToANewPvc() {
        String source = runWithState();
        rig.migrate("move", "guest");

        assertThat(rig.phase("move")).isEqualTo(MigrationPhase.SUCCEEDED);
        assertThat(rig.state("guest").json().string("sourcePersistentStatePVCName"))
                .isEqualTo(source);
        assertThat(pvcs())
                .containsExactly(mounted())
                .containsExactly(rig.state("guest").targetStatePvc())
                .doesNotContain(source);
        assertThat(rig.cluster.list(Pvc.KIND).get(0).metadata().labels())
                .doesNotContainKey("kubevirt.io/migrationName");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aReplacedPvcGoesAgainIfItsCreateLandsLate(int pvc) {
        List<Request> creates = new ArrayList<>();
        rig.cluster.onRequest(request -> {
            if (request.verb() == Verb.CREATE && request.type().equals(Pvc.KIND.resource())) {
                creates.add(request);
            }
        });
        runWithState();
        rig.migrate("move", "guest");
        rig.migrate("back", "guest");

        rig.cluster.client().create(Pvc.KIND.raw(), (JsonObject)
                creates.get(pvc).body());
        assertThat(pvcs()).hasSize(2);
        rig.cluster.advance(Duration.ofMinutes(1));

        assertThat(pvcs()).containsExactly(mounted());
    }

    @Test
    void aPvcThatBothNodesCanMountStays() {
        rig.configure("{vmStateStorageClass: local}");
        String shared = runWithState();
        rig.migrate("move", "guest");

        assertThat(rig.phase("move")).isEqualTo(MigrationPhase.SUCCEEDED);
        assertThat(pvcs()).containsExactly(shared).containsExactly(mounted());
    }

    @ParameterizedTest
    @EnumSource(names = {"PLACED", "SENDING"})
    void aCancelledMigrationLeavesTheStateWhereItWas(StandInNodes.Reach reach) {
        String source = runWithState();
        rig.nodes.reach = reach;
        rig.migrate("move", "guest");
        assertThat(pvcs()).hasSize(2);

        rig.delete(VmiMigration.KIND, "move");
        rig.nodes.reach = StandInNodes.Reach.ARRIVED;
        rig.pass(Duration.ofMinutes(2));

        assertThat(pvcs()).containsExactly(source).containsExactly(mounted());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            type: Complete                         | false
            type: Failed, reason: PodFailurePolicy | true
            """)
    void afterACrashOnTheWayNoGuestStartsUntilTheSourceHasBeenRead(String verdict, boolean keepsSource) {
        String source = runWithState();
        rig.nodes.reach = StandInNodes.Reach.SENDING;
        rig.migrate("move", "guest");
        String target = rig.state("guest").targetStatePvc();
        rig.pods().forEach(pod -> rig.nodes.end(pod, "Failed"));
        rig.pass(Duration.ofSeconds(30));
        assertThat(rig.pods()).isEmpty();
        assertThat(pvcs()).containsExactlyInAnyOrder(source, target);

        endJob("type: Failed, reason: DeadlineExceeded");
        assertThat(rig.pods()).isEmpty();
        endJob(verdict);

        assertThat(pvcs()).containsExactly(keepsSource ? source : target).containsExactly(mounted());
        assertThat(rig.cluster.list(Kinds.JOB)).isEmpty();
    }

    private void endJob(String condition) {
        ObjectKey job = ObjectKey.of(Iterables.getOnlyElement(rig.cluster.list(Kinds.JOB.raw())));
        rig.patch(Kinds.JOB, job, "status: {conditions: [{status: 'True', " + condition + "}]}");
        rig.pass(Duration.ofSeconds(10));
    }

    @Test
    void aFailureAfterTheGuestHasRunOnTheTargetKeepsTheTargetsState() {
        runWithState();
        rig.nodes.reach = StandInNodes.Reach.SENDING;
        rig.migrate("move", "guest");
        String target = rig.state("guest").targetStatePvc();
        rig.patch(
                Guests.VMI,
                "guest",
                "status: {migrationState: {targetNodeDomainReadyTimestamp: '2030-01-01T00:00:09Z'}}");
        rig.patch(
                Guests.VMI,
                "guest",
                "status: {phase: Failed, migrationState: {failed: true, completed: true, endTimestamp: '2030-01-01T00:00:10Z'}}");
        rig.pass(Duration.ofSeconds(30));

        assertThat(pvcs()).containsExactly(target).containsExactly(mounted());
    }

    @Test
    void aHandOverThatKubeVirtsControllerBeganIsFinished() {
        rig.load("""
                {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce]}, status: {phase: Bound},
                 metadata: {name: persistent-state-for-guest-aaaaa, labels: {persistent-state-for: guest}}}
                ---
                {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce]}, status: {phase: Bound},
                 metadata: {name: persistent-state-for-guest-bbbbb, labels: {kubevirt.io/migrationName: gone}}}""");
        rig.create(Guests.VM, Guests.vm("Always", TPM));
        assertThat(rig.pods()).isEmpty();

        endJob("type: Complete");
        assertThat(pvcs()).containsExactly("persistent-state-for-guest-bbbbb").containsExactly(mounted());
    }

    @Test
    void withoutAStorageClassTheVmSaysSo() {
        rig.delete(Kinds.STORAGE_CLASS, ObjectKey.named("local"));
        rig.create(Guests.VM, Guests.vm("Always", TPM));

        assertThat(rig.pods()).isEmpty();
        assertThat(rig.vmCondition("Synchronized"))
                .startsWith("False FailedBackendStorageCreate")
                .contains("vmStateStorageClass");
    }
}
