package io.windlass.cdi;

import static io.windlass.cdi.World.GOLDEN;
import static io.windlass.cdi.World.RAW;
import static io.windlass.cdi.World.SIZE;
import static io.windlass.cdi.World.env;
import static io.windlass.cdi.World.key;
import static io.windlass.cdi.World.storage;
import static io.windlass.cdi.World.volumeOf;
import static io.windlass.cdi.World.yaml;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_TOKEN;
import static io.windlass.kubevirt.cdi.CdiAnnotations.DATA_SOURCE_NAMESPACE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_ENDPOINT;
import static io.windlass.kubevirt.cdi.CdiAnnotations.POD_PHASE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.POPULATOR_PROGRESS;
import static io.windlass.kubevirt.cdi.CdiAnnotations.PRIME_PVC;
import static io.windlass.kubevirt.cdi.CdiAnnotations.RETAIN_POD;
import static io.windlass.kubevirt.cdi.CdiAnnotations.RUNNING_CONDITION;
import static io.windlass.kubevirt.cdi.CdiAnnotations.SELECTED_NODE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.USE_POPULATOR;
import static io.windlass.kubevirt.cdi.CdiAnnotations.WRITABLE_BY;
import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.cdi.storage.CloneSource;
import io.windlass.cdi.storage.PersistentVolume;
import io.windlass.events.Event;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiLabels;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.cdi.DataVolume.Phase;
import io.windlass.kubevirt.cdi.VolumeImportSource;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.k8s.PvcSpec;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.fake.FakeCluster;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PopulatorTest {
    private static final String URL = "http://images.test/disk.raw";

    private final World world = World.running();

    @ParameterizedTest
    @CsvSource({"raw, 26", "qcow2, 37"})
    void anImportTakesAtMostHalfOfUpstreamsWrites(String format, int limit) {
        world.run(1);
        AtomicInteger writes = new AtomicInteger();
        world.cluster.onWrite(write -> writes.addAndGet(write.writer().equals(FakeCluster.MANAGER) ? 1 : 0));
        world.create("disk", "source: {http: {url: 'http://images.test/disk." + format + "'}}" + storage("snap"));
        world.run(15);

        assertThat(world.phases("disk"))
                .containsSubsequence(Phase.IMPORT_SCHEDULED, Phase.IMPORT_IN_PROGRESS, Phase.SUCCEEDED);
        assertThat(writes.get()).isBetween(10, limit);
        assertThat(world.remains()).containsExactly("disk");
        assertThat(world.warnings()).isEmpty();
    }

    @Test
    void thePrimeHasUpstreamsShapeAndNoneOfTheUsersLabels() {
        world.kubelet.stalled.add(CdiLabels.IMPORTER);
        JsonObject volume = volumeOf("disk", RAW + storage("snap") + ", priorityClassName: high", Map.of());
        world.cluster
                .client()
                .create(
                        DataVolume.KIND.raw(),
                        volume.with(
                                "metadata",
                                Metadata.of(volume).withLabel("team", "a").json()));
        world.run(5);
        Pvc target = world.pvc("disk");
        Pvc prime = world.pvc("prime-" + target.uid());
        assertThat(target.isBound()).isFalse();
        assertThat(target.metadata().annotations())
                .containsEntry(PRIME_PVC, prime.name())
                .containsEntry(USE_POPULATOR, "true")
                .doesNotContainKey(IMPORT_ENDPOINT);
        assertThat(target.spec().source().orElseThrow().name())
                .isEqualTo("volume-import-source-"
                        + world.volume("disk").metadata().uid());
        assertThat(prime.metadata().isControlledBy(target.metadata())).isTrue();
        assertThat(prime.metadata().labels())
                .containsEntry(CdiLabels.EXCLUDE_FROM_BACKUP, "true")
                .doesNotContainKey("team");
        JsonObject pod = world.made(Pod.KIND).get(0);
        assertThat(Metadata.of(pod).label("team")).contains("a");
        assertThat(pod.object("spec").string("priorityClassName")).isEqualTo("high");
        assertThat(env(pod)).containsEntry("OWNER_UID", target.uid());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "source: {http: {url: 'http://images.test/disk.qcow2'}}",
                "source: {upload: {}}",
                "source: {pvc: {namespace: default, name: golden}}"
            })
    void nothingIsFilledUntilTheSchedulerSelectsANodeAndThenOnThatNode(String source) {
        world.golden("golden", "snap-wait");
        world.create("disk", source + storage("snap-wait"));
        world.run(10);
        assertThat(world.phase("disk")).isEqualTo(Phase.PENDING_POPULATION);
        assertThat(world.made(Pvc.KIND)).hasSize(1);
        world.annotate(Pvc.KIND, key("disk"), SELECTED_NODE, "node");
        world.run(20);
        assertThat(world.phase("disk")).isEqualTo(Phase.SUCCEEDED);
        assertThat(world.made(Pvc.KIND).stream().skip(1).map(Pvc::new))
                .isNotEmpty()
                .allMatch(pvc -> pvc.annotation(SELECTED_NODE).equals("node"));
        assertThat(world.made(Pod.KIND).stream().map(Pod::new))
                .allMatch(pod -> pod.nodeName().equals("node"));
    }

    @Test
    void noGuestIsLetStartWhileTheSchedulerCouldGiveItAFreePv() {
        world.freePv("free", "snap-wait", "");
        world.create("disk", RAW + storage("snap-wait"));
        world.run(10);
        assertThat(world.phases("disk"))
                .endsWith(Phase.WAIT_FOR_FIRST_CONSUMER)
                .doesNotContain(Phase.PENDING_POPULATION);
        world.cluster.client().delete(PersistentVolume.KIND, ObjectKey.named("free"));
        world.run(2);
        assertThat(world.phase("disk")).isEqualTo(Phase.PENDING_POPULATION);
    }

    @Test
    void aNodeThatTheProvisionerGivesUpIsGivenBackToTheScheduler() {
        world.storage.paused = true;
        world.create("disk", RAW + storage("snap-wait"));
        world.run(2);
        world.annotate(Pvc.KIND, key("disk"), SELECTED_NODE, "node");
        world.run(2);
        world.annotate(Pvc.KIND, key("prime-" + world.pvc("disk").uid()), SELECTED_NODE, null);
        world.run(2);
        assertThat(world.pvc("disk").hasAnnotation(SELECTED_NODE)).isFalse();
        assertThat(world.remains()).noneMatch(name -> name.startsWith("prime-"));
        assertThat(world.phase("disk")).isEqualTo(Phase.PENDING_POPULATION);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        cdi.kubevirt.io          | VolumeImportSource       | source: {http: {url: 'http://images.test/d'}}                   | http://images.test/d
        cdi.kubevirt.io          | VolumeUploadSource       | contentType: kubevirt                                           | uploaded
        cdi.kubevirt.io          | VolumeCloneSource        | source: {kind: PersistentVolumeClaim, name: golden}             | golden image
        forklift.cdi.kubevirt.io | OvirtVolumePopulator     | engineUrl: 'https://e', diskId: d, secretRef: s                 | --disk-id=d --engine-url=https://e
        forklift.cdi.kubevirt.io | OpenstackVolumePopulator | identityUrl: 'https://i', imageId: '$(HOME)', secretRef: s      | --image-id=$$(HOME) --endpoint=https://i
        """)
    void plainPvcsWaitForTheirSourceAndShareIt(String group, String kind, String spec, String contents) {
        world.golden("golden", "snap");
        List.of("a", "b").forEach(name -> plain(name, group, kind, Map.of()));
        world.run(5);
        assertThat(running("a")).isEqualTo("Waiting for " + kind + " default/origin to be created");
        world.cluster.load("{apiVersion: %s/v1beta1, kind: %s, metadata: {name: origin}, spec: {%s}}"
                .formatted(group, kind, spec));
        world.run(20);
        assertThat(List.of("a", "b")).allSatisfy(name -> {
            assertThat(world.contents(name)).isEqualTo(contents);
            assertThat(world.pvc(name).metadata().annotations())
                    .containsEntry(POD_PHASE, "Succeeded")
                    .containsEntry(POPULATOR_PROGRESS, "100.0%");
        });
        assertThat(world.remains())
                .filteredOn(line -> !line.endsWith(" origin"))
                .containsExactly("a", "b", "golden");
        assertThat(world.cluster.objects())
                .anyMatch(object -> object.string("kind").equals(kind));
    }

    @Test
    void aPvcThatTheWebhookSizedAfterABlockSourceGetsRoomForItsFilesystem() {
        world.golden("golden", "snap", "Block", "1Gi");
        world.cluster.load("""
        {apiVersion: cdi.kubevirt.io/v1beta1, kind: VolumeCloneSource, metadata: {name: origin}, spec: {source: {kind: PersistentVolumeClaim, name: golden}}}
        ---
        {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, labels: {cdi.kubevirt.io/applyStorageProfile: 'true'}},
         spec: {storageClassName: snap, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}},
                dataSourceRef: {apiGroup: cdi.kubevirt.io, kind: VolumeCloneSource, name: origin}}}""");
        world.run(30);

        assertThat(world.pvc("a").metadata().annotations()).containsEntry(POD_PHASE, "Succeeded");
        assertThat(world.contents("a")).isEqualTo(world.contents("golden"));
    }

    @Test
    void aSourceInAnotherNamespaceServesOnlyACloneWithAToken() {
        world.golden("images/golden", "snap");
        world.cluster.load("""
        {apiVersion: cdi.kubevirt.io/v1beta1, kind: VolumeImportSource, metadata: {namespace: images, name: origin}, spec: {source: {blank: {}}}}
        ---
        {apiVersion: cdi.kubevirt.io/v1beta1, kind: VolumeCloneSource, metadata: {namespace: images, name: origin}, spec: {source: {kind: PersistentVolumeClaim, name: golden}}}""");
        plain("import", "cdi.kubevirt.io", "VolumeImportSource", Map.of(DATA_SOURCE_NAMESPACE, "images"));
        plain("stolen", "cdi.kubevirt.io", "VolumeCloneSource", Map.of(DATA_SOURCE_NAMESPACE, "images"));
        world.run(15);
        assertThat(running("import")).contains("default/origin");
        assertThat(running("stolen")).startsWith("The clone token is missing");
        assertThat(world.cluster.writesBy(FakeCluster.MANAGER))
                .noneMatch(write -> write.key().namespace().equals("images"));
        plain(
                "allowed",
                "cdi.kubevirt.io",
                "VolumeCloneSource",
                Map.of(
                        DATA_SOURCE_NAMESPACE,
                        "images",
                        CLONE_TOKEN,
                        world.token(CloneSource.pvc(key("images/golden")), "allowed")
                                .get(CLONE_TOKEN)));
        world.run(15);
        assertThat(world.contents("allowed")).isEqualTo(GOLDEN);
    }

    @Test
    void aSourceWithATargetClaimServesNoOtherPvc() {
        world.cluster.put(
                VolumeImportSource.KIND.raw(),
                yaml("{metadata: {name: origin}, spec: {targetClaim: mine, source: {blank: {}}}}"));
        plain("other", "cdi.kubevirt.io", "VolumeImportSource", Map.of());
        world.run(5);
        assertThat(running("other")).contains("serves only PVC mine");
        assertThat(world.made(Pvc.KIND)).isEmpty();
    }

    @Test
    void progressAndFailuresOfThePrimeShowOnTheTarget() {
        world.kubelet.failures = 1;
        world.kubelet.stalled.add(CdiLabels.IMPORTER);
        world.cluster.put(
                VolumeImportSource.KIND.raw(),
                yaml("{metadata: {name: origin}, spec: {source: {http: {url: '%s'}}}}", URL));
        plain("plain", "cdi.kubevirt.io", "VolumeImportSource", Map.of());
        world.create("disk", RAW + storage("snap"));
        world.run(5);
        world.percent = OptionalDouble.of(45.2);
        world.cluster
                .list(Pod.KIND)
                .forEach(pod -> world.cluster
                        .client()
                        .update(
                                Pod.KIND.raw(),
                                pod.metadata().key(),
                                stored -> stored.edit("status", status -> status.with("podIP", "127.0.0.1"))));
        world.run(3);
        assertThat(world.pvc("plain").annotation(POPULATOR_PROGRESS)).isEqualTo("45.20%");
        assertThat(world.volume("disk").status().progress()).isEqualTo("45.20%");
        world.kubelet.stalled.clear();
        world.run(10);
        assertThat(world.volume("disk").status().restartCount()).isEqualTo(1);
        assertThat(world.cluster.events())
                .contains(Event.warning(
                        "ErrImportFailed", "[prime-" + world.pvc("disk").uid() + "] : " + StandInKubelet.NOT_FOUND));
    }

    @Test
    void theImagesLabelsReachTheTargetAndARetainedPrimeStays() {
        world.kubelet.stalled.add(CdiLabels.IMPORTER);
        world.create("disk", RAW + storage("snap"), Map.of(RETAIN_POD, "true"));
        world.run(5);
        String prime = "prime-" + world.pvc("disk").uid();
        world.setPod(
                "importer-" + prime,
                Pod.SUCCEEDED,
                "{terminated: {exitCode: 0, message: '{\"labels\":{\"instancetype.kubevirt.io/default-preference\":\"fedora\"}}'}}");
        world.run(15);
        assertThat(world.phase("disk")).isEqualTo(Phase.SUCCEEDED);
        assertThat(world.pvc("disk").metadata().label("instancetype.kubevirt.io/default-preference"))
                .contains("fedora");
        assertThat(world.remains()).containsExactly("Pod importer-" + prime, "disk", prime);
        assertThat(world.made(Pod.KIND)).hasSize(1);
    }

    @Test
    void aTargetOnAReservedPvIsFilledInPlaceOnceAnAdministratorAllowsIt() {
        world.freePv("retained", "snap", "claimRef: {namespace: default, name: disk}");
        world.create("disk", RAW + storage("snap"));
        world.run(15);
        assertThat(world.storage.damaged()).isEmpty();
        world.annotate(PersistentVolume.KIND, ObjectKey.named("retained"), WRITABLE_BY, "default/disk");
        world.run(15);
        assertThat(world.phase("disk")).isEqualTo(Phase.SUCCEEDED);
        assertThat(world.storage.disks).containsEntry("retained", URL);
        assertThat(world.remains()).containsExactly("disk");
    }

    @Test
    void aFreePvIsKeptFromEveryWaitingTarget() {
        world.freePv("free", "snap", "");
        world.kubelet.uploading = false;
        world.create("quick", RAW + storage("snap"));
        world.run(1);
        world.create("slow", "source: {upload: {}}" + storage("snap"));
        world.run(30);
        assertThat(world.phase("quick")).isEqualTo(Phase.SUCCEEDED);
        assertThat(world.pv("free").setAsideFor()).contains(key("slow"));
        assertThat(world.cluster.writes().stream().flatMap(write -> write.after(Pvc.KIND).stream()))
                .noneMatch(pvc -> pvc.spec().volumeName().equals("free"));
    }

    @Test
    void anExternalPopulatorIsFollowedAndNeverHelped() {
        world.create(
                "disk",
                "storage: {storageClassName: snap, dataSourceRef: {apiGroup: example.test, kind: Backup, name: b}, "
                        + SIZE + "}",
                Map.of(IMPORT_ENDPOINT, URL));
        world.run(15);
        assertThat(world.phase("disk")).isEqualTo(Phase.PENDING);
        assertThat(world.condition("disk", "Bound")).contains("waiting for Backup b");
        world.freePv(
                "populated",
                "snap",
                "claimRef: {namespace: default, name: disk, uid: '"
                        + world.pvc("disk").uid() + "'}");
        world.run(5);
        assertThat(world.phase("disk")).isEqualTo(Phase.SUCCEEDED);
        assertThat(world.cluster.events()).extracting(Event::reason).contains("ExternalPopulationSucceeded");
        assertThat(world.made(Pod.KIND)).isEmpty();
    }

    @Test
    void aFreePvDoesNotPassForAnExternalPopulatorsWork() {
        world.create(
                "disk",
                "storage: {storageClassName: snap, dataSourceRef: {apiGroup: example.test, kind: Backup, name: b}, "
                        + SIZE + "}");
        world.run(2);
        world.freePv("free", "snap", "");
        world.run(15);
        assertThat(world.phases("disk")).doesNotContain(Phase.SUCCEEDED);
        assertThat(world.condition("disk", "Running")).startsWith("ErrVolumeMayHoldData");
    }

    @Test
    void aStorageCloneOfFormatVersion1IsFinished() {
        world.golden("golden", "snap");
        world.cluster.client().create(Pvc.KIND.raw(), yaml("""
        metadata:
          namespace: default
          name: copy
          finalizers: [cdi.kubevirt.io/cloneSource]
          annotations: {k8s.io/CloneRequest: default/golden, cdi.kubevirt.io/cloneType: snapshot, cdi.kubevirt.io/clonePhase: Snapshot, cdi.kubevirt.io/storage.usePopulator: 'false'}
        spec:
          accessModes: [ReadWriteOnce]
          storageClassName: snap
          resources: {requests: {storage: 2Gi}}
          dataSourceRef: {apiGroup: cdi.kubevirt.io, kind: VolumeCloneSource, name: volume-clone-source-never-made}"""));
        world.run(20);
        assertThat(world.contents("copy")).isEqualTo(GOLDEN);
        assertThat(world.remains()).containsExactly("copy", "golden");
    }

    @Test
    void aDataVolumeThatOptsOutIsFilledInPlace() {
        world.create("disk", RAW + storage("snap"), Map.of(USE_POPULATOR, "false"));
        world.run(10);
        assertThat(world.contents("disk")).isEqualTo(URL);
        assertThat(world.made(Pvc.KIND)).hasSize(1);
    }

    private String running(String pvc) {
        return world.pvc(pvc).annotation(RUNNING_CONDITION + ".message");
    }

    private void plain(String name, String group, String kind, Map<String, String> annotations) {
        PvcSpec spec = new PvcSpec(
                yaml("{accessModes: [ReadWriteOnce], storageClassName: snap, resources: {requests: {storage: 2Gi}}}"));
        world.cluster
                .client()
                .create(
                        Pvc.KIND,
                        Pvc.of(
                                Metadata.named("default", name).withAnnotations(annotations),
                                spec.withSource(new PvcSpec.Source(group, kind, "origin", null))));
    }
}
