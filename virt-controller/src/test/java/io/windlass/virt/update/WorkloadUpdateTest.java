package io.windlass.virt.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.client.Patch;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.core.KubeVirt;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.pods.LauncherPod;
import io.windlass.virt.rig.Guests;
import io.windlass.virt.rig.Leader;
import io.windlass.virt.rig.Rig;
import io.windlass.virt.rig.StandInHandler;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Leader.class)
class WorkloadUpdateTest {
    private final Rig rig;

    WorkloadUpdateTest(Leader leader) {
        rig = leader.rig();
        // Each guest's first pod is as an older release would have made it.
        rig.cluster.admit(
                Guests.POD,
                review -> review.isCreation()
                                && new LauncherPod(review.object())
                                        .migrationUid()
                                        .isEmpty()
                        ? JsonObject.parse(
                                review.object().toString().replace(Rig.IMAGE, "localhost/virt-launcher:v1.8.0"))
                        : review.object());
    }

    private void update(String strategy, String observedDeployment) {
        rig.load("""
                {apiVersion: kubevirt.io/v1, kind: KubeVirt, metadata: {namespace: kubevirt, name: kubevirt},
                 spec: {workloadUpdateStrategy: %s, configuration: {migrations: {parallelMigrationsPerCluster: 2}}},
                 status: {phase: Deployed, targetDeploymentID: new, observedDeploymentID: %s}}""".formatted(strategy, observedDeployment));
    }

    private long reported() {
        return rig.cluster
                .list(KubeVirt.KIND.raw())
                .get(0)
                .object("status")
                .number("outdatedVirtualMachineInstanceWorkloads", -1);
    }

    private long running() {
        return rig.vmis().stream().filter(VirtualMachineInstance::isRunning).count();
    }

    @Test
    void nothingMovesWithoutAMethodOrDuringTheRollout() {
        rig.boot("one", "node1");
        update("{workloadUpdateMethods: [LiveMigrate, Evict]}", "old");
        update("{}", "new");

        assertThat(reported()).isOne();
        assertThat(rig.migrations()).isEmpty();
        assertThat(running()).isOne();
    }

    @Test
    void aVmiThatCallsOffItsUpdatesIsNeitherMigratedNorEvicted() {
        rig.boot("one", "node1");
        rig.cluster
                .client()
                .patch(VirtualMachineInstance.KIND, ObjectKey.of("default", "one"), Patch.merge(JsonObject.parse("""
                {"metadata": {"annotations": {"kubevirt.io/testWorkloadUpdateMigrationAbortion": ""}}}""")));
        update("{workloadUpdateMethods: [LiveMigrate, Evict]}", "new");
        rig.cluster.advance(Duration.ofMinutes(3));

        assertThat(rig.migrations()).isEmpty();
        assertThat(running()).isOne();
    }

    @Test
    void guestsMigrateWithinTheClustersLimit() {
        Stream.of("one", "two", "three").forEach(name -> rig.boot(name, "node1"));
        rig.always(
                "at most two are unfinished",
                () -> rig.migrations().stream()
                                .filter(migration -> !migration.isFinal())
                                .count()
                        <= 2);
        update("{workloadUpdateMethods: [LiveMigrate, Evict]}", "new");
        rig.pass(Duration.ofMinutes(1));

        assertThat(rig.migrations()).hasSize(3);
        assertThat(rig.vmis())
                .allMatch(vmi -> vmi.isRunning() && vmi.status().launcherImage().equals(Rig.IMAGE));
        assertThat(reported()).isZero();
    }

    @Test
    void thoseThatCannotMigrateAreEvictedInBatches() {
        Stream.of("one", "two", "three")
                .forEach(name ->
                        rig.boot(Guests.vmi(name, "metadata: {annotations: {" + StandInHandler.PINNED + ": 'yes'}}")));
        update("{workloadUpdateMethods: [LiveMigrate, Evict], batchEvictionSize: 2, batchEvictionInterval: 1m}", "new");
        rig.pass(Duration.ofSeconds(100));
        assertThat(running()).isBetween(1L, 2L);

        rig.pass(Duration.ofMinutes(3));
        assertThat(running()).isZero();
    }
}
