package io.windlass.cdi;

import static io.windlass.cdi.World.RAW;
import static io.windlass.cdi.World.cloneOf;
import static io.windlass.cdi.World.key;
import static io.windlass.cdi.World.storage;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_FALLBACK_REASON;
import static io.windlass.kubevirt.cdi.CdiAnnotations.PRIME_PVC;
import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.cdi.worker.WorkerPod;
import io.windlass.client.Patch;
import io.windlass.events.Event;
import io.windlass.kubevirt.cdi.DataSource;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.cdi.StorageProfile;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.ObjectKey;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What CDI's functional tests, and so its clients, look for in conditions, events and annotations. */
class KnownPhrasesTest {
    private static final String NO_CLASS =
            ", storage: {storageClassName: absent, resources: {requests: {storage: 1Gi}}}";

    private final World world = World.running();

    private void assertBoundAndReadyStartWith(String start) {
        assertThat(world.condition("disk", "Bound")).startsWith(start);
        assertThat(world.condition("disk", "Ready")).startsWith(start);
        assertThat(world.condition("disk", "Running")).isEqualTo("null: null");
    }

    @Test
    void aMissingSource() {
        world.create("disk", cloneOf("golden") + storage("snap"));
        world.run(5);
        assertBoundAndReadyStartWith("CloneWithoutSource: The source pvc golden doesn't exist");
    }

    @Test
    void aMissingStorageClass() {
        world.create("disk", RAW + NO_CLASS);
        world.run(5);
        assertBoundAndReadyStartWith(
                "ErrClaimNotValid: PVC spec is missing accessMode and no storageClass to choose profile");
    }

    @Test
    void aMissingStorageClassWhereTheWebhookWasToRender() {
        world.cluster
                .client()
                .create(
                        DataVolume.KIND.raw(),
                        World.volumeOf("disk", RAW + NO_CLASS, Map.of())
                                .edit(
                                        "metadata",
                                        metadata -> metadata.with(
                                                "labels",
                                                World.yaml("{cdi.kubevirt.io/applyStorageProfile: 'true'}"))));
        world.run(5);
        assertThat(world.condition("disk", "Bound"))
                .startsWith("NotFound: No PVC found")
                .contains("storage class absent");
        assertThat(world.condition("disk", "Ready")).isEqualTo("null: null");
        assertThat(world.cluster.events()).map(Event::reason).contains("NotFound");
    }

    @Test
    void anEmptyMinimumSizeIsNone() {
        world.run(5);
        world.annotate(StorageProfile.KIND, ObjectKey.named("snap"), "cdi.kubevirt.io/minimumSupportedPvcSize", "");
        world.create("disk", RAW + storage("snap"));
        world.run(60);
        assertThat(world.phase("disk")).isEqualTo(DataVolume.Phase.SUCCEEDED);
    }

    @Test
    void aFullQuota() {
        world.cluster.admit(Pvc.KIND, review -> {
            throw review.failure(403, "exceeded quota: small");
        });
        world.create("disk", RAW + storage("snap"));
        world.run(5);
        assertBoundAndReadyStartWith("ErrExceededQuota");
    }

    @Test
    void aRefusedPodAndThePrimePvcThatWaitsForIt() {
        world.cluster.admit(Pod.KIND, review -> {
            throw review.failure(403, "not here");
        });
        world.create("disk", RAW + storage("snap"));
        world.run(5);
        assertThat(world.condition("disk", "Running")).startsWith("ErrStartingPod: Error starting pod");
        assertThat(world.cluster.events())
                .map(Event::message)
                .anyMatch(message -> message.startsWith("Error starting pod 'importer-prime-"));
        assertThat(world.condition("disk", "Bound"))
                .startsWith("Pending: PVC disk Pending and [prime-"
                        + world.pvc("disk").uid() + "]");
    }

    @Test
    void thePrimePvcOfAFinishedImport() {
        world.create("disk", RAW + storage("snap"));
        world.run(60);
        String prime = "prime-" + world.pvc("disk").uid();
        assertThat(world.pvc("disk").annotation(PRIME_PVC)).isEqualTo(prime);
        assertThat(world.cluster.events()).map(Event::message).contains("[" + prime + "] : Import Successful");
    }

    @Test
    void aFallback() {
        world.golden("golden", "ceph");
        world.create(
                "disk",
                cloneOf("golden") + ", storage: {storageClassName: ceph, resources: {requests: {storage: 2Gi}}}");
        world.run(15);
        assertThat(world.pvc("disk").annotation(CLONE_FALLBACK_REASON)).isEqualTo("No volume expansion is possible");
        assertThat(world.cluster.events())
                .map(Event::message)
                .anyMatch(message -> message.startsWith("No volume expansion is possible. "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        conditions: [{type: PodScheduled, status: 'False', message: full}]                                       | Importer pod cannot be scheduled: full
        containerStatuses: [{state: {waiting: {reason: ErrImagePull, message: denied}}}]                         | failed to pull image: denied
        containerStatuses: [{state: {terminated: {exitCode: 1, message: 'write, No space left on device'}}}]     | DataVolume too small to contain image: write, No space left on device
        """)
    void anImporterThatCannotWork(String status, String message) {
        Pod pod = new Pod(
                World.yaml("{metadata: {labels: {cdi.kubevirt.io: importer}}, status: {phase: Pending, %s}}", status));
        assertThat(WorkerPod.of(pod).blocked().orElseThrow().message()).isEqualTo(message);
    }

    @Test
    void aDataSourceIsReadySinceItNamedItsPresentDisk() {
        world.golden("first", "local");
        world.golden("second", "local");
        world.cluster.load(
                "{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataSource, metadata: {name: os}, spec: {source: {pvc: {name: first}}}}");
        world.run(5);
        Instant before = readySince();
        world.run(60);
        assertThat(readySince()).isEqualTo(before);

        world.cluster
                .client()
                .patch(DataSource.KIND, key("os"), Patch.merge(World.yaml("{spec: {source: {pvc: {name: second}}}}")));
        world.run(5);
        assertThat(readySince()).isAfter(before);
    }

    private Instant readySince() {
        return world.cluster
                .get(DataSource.KIND, key("os"))
                .status()
                .conditions()
                .get(0)
                .lastTransitionTime();
    }
}
