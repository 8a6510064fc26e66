package io.windlass.virt.volumemigration;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.core.VmiPhase;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.virt.rig.Guests;
import io.windlass.virt.rig.Leader;
import io.windlass.virt.rig.Rig;
import io.windlass.virt.rig.StandInNodes;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Leader.class)
class VolumeMigrationTest {
    private final Rig rig;

    VolumeMigrationTest(Leader leader) {
        rig = leader.rig();
        rig.load(Guests.pvc("old", "ReadWriteOnce") + Guests.pvc("new", "ReadWriteOnce"));
        rig.run(on("old"));
    }

    private static String on(String pvc) {
        return "spec: {updateVolumesStrategy: Migration, template: {spec: {volumes: [{name: root, persistentVolumeClaim: {claimName: %s}}]}}}"
                .formatted(pvc);
    }

    private void moveTo(String pvc) {
        rig.patch(Guests.VM, "guest", on(pvc));
    }

    private void crash() {
        rig.pods().forEach(pod -> rig.nodes.end(pod, "Failed"));
        rig.pass(Duration.ofMinutes(1));
    }

    @Test
    void theGuestMovesAndLaterStartsFromTheDestination() {
        rig.always(
                "virt-api lets only listed volumes change",
                () -> rig.vmis().stream()
                        .allMatch(vmi -> vmi.spec().pvcUses().get(0).pvcName().equals("old")
                                || !vmi.status().migratedVolumes().isEmpty()
                                || !rig.migrations().isEmpty()));
        moveTo("new");

        assertThat(rig.launcher().pvcAt("root")).contains("new");
        assertThat(rig.migrations())
                .singleElement()
                .satisfies(migration -> assertThat(migration.metadata().label("kubevirt.io/volume-update-migration"))
                        .contains("guest"));
        assertThat(rig.vm().status().conditions())
                .extracting(VirtCondition::type)
                .containsExactlyInAnyOrder("Ready", "LiveMigratable");
        assertThat(rig.cluster.list(Pvc.KIND)).hasSize(2);
    }

    @Test
    void aFinishedMoveBarsNoStart() {
        moveTo("new");
        crash();

        assertThat(rig.phase()).isEqualTo(VmiPhase.RUNNING);
        assertThat(rig.launcher().pvcAt("root")).contains("new");
    }

    @ParameterizedTest
    @EnumSource(names = {"NOWHERE", "SENDING"})
    void puttingTheOldPvcBackCancelsIt(StandInNodes.Reach reach) {
        rig.nodes.reach = reach;
        moveTo("new");
        moveTo("old");
        rig.nodes.reach = StandInNodes.Reach.ARRIVED;
        rig.settle();

        assertThat(rig.launcher().pvcAt("root")).contains("old");
        assertThat(rig.vmi().spec().pvcUses().get(0).pvcName()).isEqualTo("old");
        assertThat(rig.vmi().status().migratedVolumes()).isEmpty();
        assertThat(rig.migrations()).isEmpty();
        assertThat(rig.vmCondition("VolumesChange")).startsWith("False VolumesChangeCancellation");
    }

    @Test
    void aCrashDuringTheCopyNeverBootsTheHalfFilledPvc() {
        rig.nodes.reach = StandInNodes.Reach.SENDING;
        moveTo("new");
        crash();
        assertThat(rig.vmis()).isEmpty();
        assertThat(rig.vmCondition("ManualRecoveryRequired")).contains("from new back to old");

        moveTo("old");
        assertThat(rig.launcher().pvcAt("root")).contains("old");
    }

    @Test
    void aDestinationThatItsUserVouchesForIsBooted() {
        rig.nodes.reach = StandInNodes.Reach.SENDING;
        moveTo("new");
        crash();
        rig.patch(Guests.VM, "guest", "metadata: {annotations: {windlass.io/accept-pvcs: new}}");

        assertThat(rig.launcher().pvcAt("root")).contains("new");
    }

    @Test
    void aRefusedMoveDoesNotBootTheEmptyDestinationEither() {
        rig.configure("{vmRolloutStrategy: Stage}");
        moveTo("new");
        assertThat(rig.vmCondition("RestartRequired")).contains("vmRolloutStrategy");

        crash();
        assertThat(rig.vmis()).isEmpty();
    }

    @Test
    void anotherGuestsDiskIsNotOverwritten() {
        rig.boot(Guests.vmi("other", "spec: {volumes: [{name: root, persistentVolumeClaim: {claimName: new}}]}"));
        moveTo("new");

        assertThat(rig.vmCondition("Failure"))
                .startsWith("True VolumesUpdateError")
                .contains("would overwrite");
        assertThat(rig.migrations()).isEmpty();
    }

    @Test
    void theWaitForAMissingDestinationEndsWhenTheChangeIsUndone() {
        String before = rig.launcher().pvcAt("root").orElseThrow();
        moveTo("later");

        moveTo(before);

        assertThat(rig.vmi().status().condition("VolumesChange")).isEmpty();
        assertThat(rig.migrations()).isEmpty();
    }

    @Test
    void aDestinationThatArrivesAfterTheMoveWasRefusedStartsNoCopy() {
        moveTo("later");
        rig.configure("{vmRolloutStrategy: Stage}");

        rig.load(Guests.pvc("later", "ReadWriteOnce"));

        assertThat(rig.vmi().status().migratedVolumes()).isEmpty();
        assertThat(rig.vmi().status().condition("VolumesChange")).isEmpty();
        assertThat(rig.vmCondition("RestartRequired")).contains("vmRolloutStrategy");
    }

    @Test
    void aMissingDestinationIsWaitedFor() {
        moveTo("later");
        assertThat(rig.vmCondition("Failure"))
                .startsWith("True VolumesUpdateError")
                .contains("doesn't exist: PVC later");
        assertThat(rig.vmi().status().condition("VolumesChange")).hasValueSatisfying(condition -> {
            assertThat(condition.isFalse()).isTrue();
            assertThat(condition.message()).isEqualTo("One of the destination volumes doesn't exist: PVC later");
        });

        rig.load(Guests.pvc("later", "ReadWriteOnce"));
        assertThat(rig.launcher().pvcAt("root")).contains("later");
    }
}
