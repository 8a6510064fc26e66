package io.windlass.cdi;

import static io.windlass.cdi.World.RAW;
import static io.windlass.cdi.World.SIZE;
import static io.windlass.cdi.World.key;
import static io.windlass.cdi.World.storage;
import static io.windlass.cdi.World.yaml;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_ENDPOINT;
import static io.windlass.kubevirt.cdi.CdiAnnotations.POPULATED_FOR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.cdi.storage.PersistentVolume;
import io.windlass.client.ApiException;
import io.windlass.client.Patch;
import io.windlass.client.RefusedException.Reason;
import io.windlass.client.Request;
import io.windlass.client.UnknownOutcomeException;
import io.windlass.client.Verb;
import io.windlass.controller.Manager;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.cdi.DataVolume.Phase;
import io.windlass.kubevirt.cdi.ObjectTransfer;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.fake.FakeCluster;
import io.windlass.testkit.simulation.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ObjectTransferTest {
    private static final ObjectKey TRANSFER = ObjectKey.named("move");
    private static final String WORK = "a guest's work";

    private final World world = new World(new FakeCluster()).withSnapshots();
    private final Manager manager = world.start();

    @AfterEach
    void theDiskSurvives() {
        assertThat(world.storage.damaged()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"PersistentVolumeClaim, local", "DataVolume, local", "DataVolume, snap"})
    void aDiskMovesWithAKillAfterEveryWriteAndIsNotFilledAgain(String kind, String storageClass) {
        String pv = disk(world, kind, storageClass);
        manager.close();
        world.cluster.clearLog();
        transfer(world, kind);
        world.runDyingAfterEachWrite(() -> world.cluster.list(ObjectTransfer.KIND).stream()
                .allMatch(transfer -> transfer.isComplete()
                        && transfer.metadata().finalizers().isEmpty()));
        assertThat(world.remains()).containsExactly("other/moved");
        assertThat(world.contents("other/moved")).isEqualTo(WORK);
        assertThat(world.pv(pv).reclaimPolicy()).isEqualTo("Delete");
        assertThat(world.cluster.list(ObjectTransfer.KIND))
                .singleElement()
                .matches(transfer -> transfer.data().isEmpty());
        assertThat(world.cluster.list(DataVolume.KIND))
                .extracting(volume -> volume.metadata().key() + " " + volume.phase())
                .isEqualTo(kind.equals("DataVolume") ? List.of("other/moved Succeeded") : List.of());
        assertThat(world.made(Pod.KIND)).isEmpty();
    }

    @Test
    void aChangeToRetainThatArrivesAfterTheTransferWasCancelledIsRefused() {
        String pv = disk(world, "PersistentVolumeClaim", "local");

        assertRefusedAfterCancelling("PersistentVolumeClaim", Verb.UPDATE, pv);

        assertThat(world.pv(pv).reclaimPolicy()).isEqualTo("Delete");
        assertThat(world.pv(pv).metadata().annotations()).doesNotContainKey("windlass.io/touched");
    }

    @ParameterizedTest
    @ValueSource(strings = {"PersistentVolumeClaim", "DataVolume"})
    void aDeletionThatArrivesAfterTheTransferWasCancelledIsRefused(String kind) {
        disk(world, kind, "local");

        assertRefusedAfterCancelling(kind, Verb.DELETE, "disk");

        assertThat(world.pvc("disk").isBound()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"PersistentVolumeClaim", "DataVolume"})
    void aTransferThatIsCancelledWhileItsTargetIsOnTheWayFinishes(String kind) {
        disk(world, kind, "local");

        assertRefusedAfterCancelling(
                kind,
                request -> request.verb() == Verb.CREATE
                        && request.key().name().equals("moved")
                        && world.cluster.find(Pvc.KIND, key("disk")).isEmpty(),
                Reason.ALREADY_EXISTS);

        assertThat(world.cluster.list(Pvc.KIND)).extracting(Pvc::key).containsExactly(key("other/moved"));
        assertThat(world.contents("other/moved")).isEqualTo(WORK);
    }

    private void assertRefusedAfterCancelling(String kind, Verb verb, String name) {
        assertRefusedAfterCancelling(
                kind, request -> request.verb() == verb && request.key().name().equals(name), Reason.CONFLICT);
    }

    /** Holds back the transfer's first such request, cancels the transfer, and then lets the request arrive. */
    private void assertRefusedAfterCancelling(String kind, Predicate<Request> heldBack, Reason refusal) {
        List<Request> late = new ArrayList<>();
        world.cluster.onRequest(request -> {
            if (late.isEmpty() && heldBack.test(request)) {
                late.add(request);
                throw new UnknownOutcomeException(request, "no answer in time", null);
            }
        });
        transfer(world, kind);
        world.cluster.advance(Duration.ofMillis(100));
        world.cluster.client().delete(ObjectTransfer.KIND, TRANSFER);
        world.run(15);

        assertThat(world.cluster.list(ObjectTransfer.KIND)).isEmpty();
        assertThatThrownBy(() -> world.cluster.send(late.get(0)))
                .isInstanceOfSatisfying(
                        ApiException.class, e -> assertThat(e.is(refusal)).isTrue());
    }

    @ParameterizedTest
    @ValueSource(strings = {"pod", "quota", "name", "DataVolume"})
    void theSourceStaysWhileSomethingIsInTheWay(String obstacle) {
        disk(world, obstacle.equals("DataVolume") ? obstacle : "PersistentVolumeClaim", "local");
        switch (obstacle) {
            case "pod" -> world.user("vm", "disk", false);
            case "quota" -> refuseTarget();
            case "name" -> world.golden("other/moved", "local");
            default -> {}
        }
        transfer(world, "PersistentVolumeClaim");
        world.run(30);
        assertThat(status().phase()).isEqualTo("Pending");
        assertThat(status().conditions().get(0).message())
                .contains(obstacle.equals("name") ? "already exists" : obstacle);
        assertThat(world.pvc("disk").metadata().isDeleting()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"PersistentVolumeClaim, quota", "PersistentVolumeClaim, name", "DataVolume, quota", "DataVolume, name"})
    void deletingATransferThatIsStuckPutsTheSourceBack(String kind, String obstacle) {
        String pv = disk(world, kind, "local");
        AtomicBoolean struck = new AtomicBoolean();
        world.cluster.onWrite(write -> {
            if (write.is(Pvc.KIND) && write.verb() == Verb.DELETE && !struck.getAndSet(true)) {
                if (obstacle.equals("quota")) {
                    refuseTarget();
                } else {
                    world.cluster.scheduler().schedule(Duration.ZERO, () -> world.golden("other/moved", "local"));
                }
            }
        });
        transfer(world, kind);
        world.run(30);
        assertThat(status().phase()).isEqualTo("Error");
        assertThat(world.cluster.find(Pvc.KIND, key("disk"))).isEmpty();
        world.cluster.client().delete(ObjectTransfer.KIND, TRANSFER);
        world.run(30);
        assertThat(world.contents("disk")).isEqualTo(WORK);
        assertThat(world.pv(pv).reclaimPolicy()).isEqualTo("Delete");
        assertThat(world.cluster.list(ObjectTransfer.KIND)).isEmpty();
        assertThat(world.cluster.list(DataVolume.KIND))
                .extracting(volume -> volume.metadata().name() + " " + volume.phase())
                .isEqualTo(kind.equals("DataVolume") ? List.of("disk Succeeded") : List.of());
    }

    @Test
    void underFaultsTheDiskEndsUpInExactlyOnePlace() {
        Simulation.of(scenario -> {
                    World own = new World(scenario.cluster()).withSnapshots();
                    String kind = scenario.oneOf(List.of("PersistentVolumeClaim", "DataVolume"));
                    own.bound(
                            yaml(
                                    "{metadata: {namespace: default, name: disk, annotations: {%s: disk}}, spec: {accessModes: [ReadWriteOnce], storageClassName: local, %s}}",
                                    POPULATED_FOR, SIZE),
                            WORK);
                    own.cluster
                            .client()
                            .patch(
                                    PersistentVolume.KIND.raw(),
                                    ObjectKey.named("pv-disk"),
                                    Patch.merge(yaml("spec: {persistentVolumeReclaimPolicy: Delete}")));
                    if (kind.equals("DataVolume")) {
                        own.create("disk", RAW + storage("local"));
                    }
                    scenario.controllers(own::controllers)
                            .environment(own::standIns)
                            .step("transfer", () -> transfer(own, kind));
                    if (scenario.oneOf(List.of(true, false))) {
                        scenario.step("cancel", () -> own.cluster.client().delete(ObjectTransfer.KIND, TRANSFER));
                    }
                    scenario.always(
                                    "the disk survives",
                                    () -> own.storage.damaged().isEmpty())
                            .eventually(
                                    "one PVC is bound to it, under the old reclaim policy",
                                    () -> own.remains().size() == 1
                                            && own.cluster.list(Pvc.KIND).get(0).isBound()
                                            && own.pv("pv-disk").reclaimPolicy().equals("Delete"))
                            .eventually(
                                    "a DataVolume has moved with its PVC",
                                    () -> own.cluster.list(DataVolume.KIND).stream()
                                                    .filter(volume -> volume.phase() == Phase.SUCCEEDED)
                                                    .count()
                                            == (kind.equals("DataVolume") ? 1 : 0));
                })
                .seeds(15)
                .run();
    }

    private void refuseTarget() {
        world.cluster.admit(Pvc.KIND, review -> {
            if (review.isCreation() && Metadata.of(review.object()).name().equals("moved")) {
                throw review.forbidden("exceeded quota: small");
            }
            return review.object();
        });
    }

    private ObjectTransfer.Status status() {
        return world.cluster.get(ObjectTransfer.KIND, TRANSFER).status();
    }

    /** Fills a disk, lets a guest write to it, and returns its PV. */
    @CanIgnoreReturnValue
    private static String disk(World world, String kind, String storageClass) {
        if (kind.equals("DataVolume")) {
            world.create("disk", RAW + storage(storageClass));
        } else {
            world.handWritten("disk", Map.of(IMPORT_ENDPOINT, "http://images.test/d"));
        }
        world.run(15);
        String pv = world.pvc("disk").spec().volumeName();
        world.storage.userWrites(pv, WORK);
        return pv;
    }

    private static void transfer(World world, String kind) {
        world.cluster
                .client()
                .create(
                        ObjectTransfer.KIND.raw(),
                        yaml(
                                "{metadata: {name: move}, spec: {source: {kind: %s, namespace: default, name: disk}, target: {namespace: other, name: moved}}}",
                                kind));
    }
}
