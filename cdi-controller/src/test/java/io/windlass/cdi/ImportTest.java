package io.windlass.cdi;

import static io.windlass.cdi.World.QCOW;
import static io.windlass.cdi.World.RAW;
import static io.windlass.cdi.World.SIZE;
import static io.windlass.cdi.World.env;
import static io.windlass.cdi.World.key;
import static io.windlass.cdi.World.storage;
import static io.windlass.cdi.World.yaml;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMMEDIATE_BINDING;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_ENDPOINT;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_REQUIRES_SCRATCH;
import static io.windlass.kubevirt.cdi.CdiAnnotations.POD_PHASE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.RETAIN_POD;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.windlass.cdi.storage.PodUsage;
import io.windlass.cdi.worker.WorkerPod;
import io.windlass.cdi.worker.WorkerPodBuilder;
import io.windlass.client.RefusedException;
import io.windlass.client.Verb;
import io.windlass.controller.Manager;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiCondition;
import io.windlass.kubevirt.cdi.CdiLabels;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.cdi.DataVolume.Phase;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.testkit.fake.FakeCluster;
import io.windlass.time.Cancellable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImportTest {
    private static final String LOCAL = storage("local");
    private final World world = World.running();

    @Test
    void anImportTakesItsPhasesInOrderAndLeavesOnlyTheClaim() {
        world.create("disk", RAW + LOCAL);
        world.run(10);

        assertThat(world.phases("disk"))
                .containsSubsequence(Phase.IMPORT_SCHEDULED, Phase.IMPORT_IN_PROGRESS, Phase.SUCCEEDED);
        assertThat(world.contents("disk")).isEqualTo("http://images.test/disk.raw");
        assertThat(world.volume("disk").status().progress()).isEqualTo("100.0%");
        assertThat(world.remains()).containsExactly("disk");
        assertThat(world.warnings()).isEmpty();
    }

    @Test
    void anImportTakesAtMostTenWritesAndFiveEvents() {
        world.run(1);
        world.cluster.clearLog();
        world.create("disk", RAW + LOCAL);
        world.run(10);

        assertThat(world.phase("disk")).isEqualTo(Phase.SUCCEEDED);
        assertThat(world.cluster.writesBy(FakeCluster.MANAGER)).hasSizeLessThanOrEqualTo(10);
        assertThat(world.cluster.events()).hasSizeLessThanOrEqualTo(5);
    }

    @Test
    void theChangeToAPodWithScratchSpaceTakesOneStatusAndNoEvent() {
        world.create("disk", QCOW + LOCAL);
        world.run(15);

        assertThat(world.history("disk").stream()
                        .flatMap(volume -> volume.condition(DataVolume.RUNNING).stream())
                        .map(CdiCondition::reason)
                        .dropWhile(reason -> !CdiReasons.SCRATCH_REQUIRED.equals(reason)))
                .containsExactly(CdiReasons.SCRATCH_REQUIRED, CdiReasons.POD_RUNNING, CdiReasons.COMPLETED);
        assertThat(world.cluster.events()).extracting(event -> event.reason()).doesNotContain("ImportScheduled");
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "snap"})
    void aPodWithScratchSpaceThatDoesNotStartShowsAfterTenSeconds(String storageClass) {
        world.kubelet.stalled.add(CdiLabels.IMPORTER);
        world.create("disk", QCOW + storage(storageClass));
        world.run(5);
        world.kubelet.starting = false;
        world.setPod(
                world.cluster.list(Pod.KIND).get(0).name(),
                Pod.SUCCEEDED,
                "{terminated: {exitCode: 0, message: '{\"scratchSpaceRequired\":true}'}}");
        world.run(15);

        assertThat(world.phase("disk")).isEqualTo(Phase.IMPORT_SCHEDULED);
        assertThat(world.volume("disk").condition(DataVolume.RUNNING).map(CdiCondition::reason))
                .contains(CdiReasons.CONTAINER_CREATING);
        assertThat(world.cluster.list(Pod.KIND))
                .singleElement()
                .matches(pod -> WorkerPod.of(pod).hasVolume(WorkerPodBuilder.SCRATCH_VOLUME));
    }

    @ParameterizedTest
    @CsvSource({"Filesystem, 1138166334", "Block, 1Gi"})
    void aFilesystemClaimAndScratchGetTheOverhead(String mode, String request) {
        world.create(
                "disk", QCOW + ", storage: {accessModes: [ReadWriteOnce], volumeMode: " + mode + ", " + SIZE + "}");
        world.run(15);

        assertThat(world.made(Pvc.KIND).stream()
                        .map(pvc -> new Pvc(pvc).request().toString()))
                .containsExactly(request, "1138753536");
        assertThat(world.phase("disk")).isEqualTo(Phase.SUCCEEDED);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aRestartAsScratchIsAskedForIsNeitherSuccessNorError(int writesBeforeRestart) {
        World own = new World(new FakeCluster()).withSnapshots();
        Manager first = own.start();
        own.kubelet.stalled.add(CdiLabels.IMPORTER);
        own.create("disk", QCOW + LOCAL);
        own.run(5);
        AtomicInteger allowed = new AtomicInteger(writesBeforeRestart - 1);
        Cancellable outage = own.cluster.onRequest(request -> {
            if (request.verb() != Verb.GET
                    && request.verb() != Verb.LIST
                    && request.verb() != Verb.WATCH
                    && !request.key().name().isEmpty()
                    && allowed.getAndDecrement() <= 0) {
                throw new RefusedException(request, RefusedException.Reason.UNREACHABLE, "down", null);
            }
        });
        own.setPod(
                "importer-disk",
                Pod.SUCCEEDED,
                "{terminated: {exitCode: 0, message: '{\"scratchSpaceRequired\":true,\"message\":\"Import Complete\"}'}}");
        own.run(1);
        first.close();
        outage.cancel();
        own.cluster.start(own::controllers);
        own.run(20);

        assertThat(WorkerPod.of(own.cluster.get(Pod.KIND, key("importer-disk")))
                        .hasVolume(WorkerPodBuilder.SCRATCH_VOLUME))
                .isTrue();
        assertThat(own.phases("disk")).doesNotContain(Phase.SUCCEEDED, Phase.FAILED);
        assertThat(own.history("disk").stream()
                        .flatMap(volume -> volume.conditions().stream())
                        .map(CdiCondition::reason))
                .doesNotContain("Error");
    }

    @Test
    void threeFailuresShowInTheRunningConditionWhileThePhaseStays() {
        world.kubelet.failures = 3;
        world.create("disk", RAW + LOCAL);
        world.run(30);

        List<DataVolume> since = world.history("disk").stream()
                .dropWhile(volume -> volume.phase() != Phase.IMPORT_IN_PROGRESS)
                .toList();
        assertThat(since.stream().map(DataVolume::phase).distinct())
                .containsExactly(Phase.IMPORT_IN_PROGRESS, Phase.SUCCEEDED);
        assertThat(since.stream()
                        .map(volume -> volume.condition("Running").orElseThrow().message()))
                .contains(StandInKubelet.NOT_FOUND);
        assertThat(world.volume("disk").status().restartCount()).isEqualTo(3);
        assertThat(world.warnings()).contains("ErrImportFailed", "Error");
    }

    @Test
    void deletingAVolumeWhoseImporterCrashLoopsLeavesNothing() {
        world.kubelet.failures = 1000;
        world.create("disk", RAW + LOCAL, Map.of(IMPORT_REQUIRES_SCRATCH, "true"));
        world.run(8);
        assertThat(world.remains()).containsExactlyInAnyOrder("Pod importer-disk", "disk", "disk-scratch");

        world.cluster.client().delete(DataVolume.KIND, key("disk"));
        world.run(5);
        assertThat(world.remains()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"persistentvolumeclaims, disk", "persistentvolumeclaims, disk-scratch", "pods, importer-disk"})
    void aFullQuotaShowsAndWorkResumesOnceItIsRaised(String resource, String name) {
        Cancellable quota = world.cluster.admit(resource.equals("pods") ? Pod.KIND : Pvc.KIND, review -> {
            if (review.isCreation() && Metadata.of(review.object()).name().equals(name)) {
                throw review.forbidden("exceeded quota: small, requested: 1, used: 1, limited: 1");
            }
            return review.object();
        });
        world.create("disk", QCOW + LOCAL);
        world.run(20);
        world.cluster.clearLog();
        world.run(600);
        assertThat(world.condition("disk", "Bound"))
                .startsWith("ErrExceededQuota")
                .contains("small");
        assertThat(world.warnings()).contains("ErrExceededQuota");
        assertThat(world.cluster.writesBy(FakeCluster.MANAGER)).isEmpty();

        quota.cancel();
        world.run(30);
        assertThat(world.phase("disk")).isEqualTo(Phase.SUCCEEDED);
    }

    @Test
    void aChecksumMismatchFailsForGood() {
        stallAnImport();
        world.setPod(
                "importer-disk",
                Pod.SUCCEEDED,
                "{terminated: {exitCode: 0, message: '{\"message\":\"checksum mismatch: a, b\"}'}}");
        world.run(60);

        assertThat(world.phase("disk")).isEqualTo(Phase.FAILED);
        assertThat(world.condition("disk", "Running")).startsWith("ChecksumError");
        assertThat(world.remains()).containsExactly("disk");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Succeeded {terminated: {exitCode: 0, message: '{\"scratchSpaceRe'}}",
                "Succeeded {terminated: {exitCode: 0}}",
                "Failed {terminated: {exitCode: 137, reason: Error}}",
                "Failed {terminated: {exitCode: 0, message: '{\"message\":\"Import Complete\"}'}}"
            })
    void aPodThatEndsWithoutAClearSuccessIsReplaced(String ending) {
        stallAnImport();
        int space = ending.indexOf(' ');
        world.setPod("importer-disk", ending.substring(0, space), ending.substring(space + 1));
        world.run(30);

        assertThat(world.phases("disk")).doesNotContain(Phase.SUCCEEDED, Phase.FAILED);
        assertThat(world.made(Pod.KIND)).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({"Block, true", "Filesystem, false"})
    void onlyABlankBlockVolumeSucceedsWithoutAWord(String mode, boolean succeeds) {
        world.kubelet.stalled.add(CdiLabels.IMPORTER);
        world.create(
                "disk",
                "source: {blank: {}}, storage: {accessModes: [ReadWriteOnce], volumeMode: %s, %s}"
                        .formatted(mode, World.SIZE));
        world.run(5);
        world.setPod("importer-disk", Pod.SUCCEEDED, "{terminated: {exitCode: 0}}");
        world.run(5);

        assertThat(world.phase("disk") == Phase.SUCCEEDED).isEqualTo(succeeds);
    }

    @Test
    void anImporterThatRanOutOfMemoryIsReplacedOnceWithDirectWrites() {
        stallAnImport();
        for (int i = 0; i < 2; i++) {
            world.setPod("importer-disk", Pod.RUNNING, "{terminated: {exitCode: 137, reason: OOMKilled}}");
            world.run(5);
        }
        assertThat(world.made(Pod.KIND).stream().map(pod -> env(pod).get("CACHE_MODE")))
                .containsExactly(null, "TRYNONE");
    }

    @Test
    void labelsFromTheImageAreKeptOnlyIfValid() {
        stallAnImport();
        world.setPod("importer-disk", Pod.SUCCEEDED, """
                {terminated: {exitCode: 0, message: '{"labels":{"instancetype.kubevirt.io/default-preference":"fedora","kubevirt.io/a":"no good","team":"x"}}'}}""");
        world.run(2);

        assertThat(world.pvc("disk").metadata().labels())
                .containsEntry("instancetype.kubevirt.io/default-preference", "fedora")
                .doesNotContainKeys("kubevirt.io/a", "team");
    }

    @Test
    void progressIsWrittenWhenItsWholePartMoves() {
        stallAnImport();
        world.cluster
                .client()
                .update(
                        Pod.KIND.raw(),
                        key("importer-disk"),
                        pod -> pod.edit("status", status -> status.with("podIP", "127.0.0.1")));
        for (double percent : new double[] {45.2, 45.9, 46.01}) {
            world.percent = OptionalDouble.of(percent);
            world.run(2);
        }
        assertThat(world.history("disk").stream()
                        .map(DataVolume::status)
                        .filter(Objects::nonNull)
                        .map(DataVolume.Status::progress)
                        .distinct())
                .containsExactly("N/A", "45.20%", "46.01%");
    }

    @Test
    void aUsersClaimWithTheScratchNameIsLeftAlone() {
        world.golden("disk-scratch", "local");
        world.create("disk", QCOW + LOCAL);
        world.run(15);

        assertThat(world.phase("disk")).isEqualTo(Phase.SUCCEEDED);
        assertThat(world.made(Pod.KIND).stream().flatMap(pod -> PodUsage.pvcsOf(new Pod(pod)).stream()))
                .doesNotContain(key("disk-scratch"));
        assertThat(world.remains()).containsExactly("disk", "disk-scratch");
    }

    @Test
    void theSuccessOfAnotherClaimsPodCountsForNothing() {
        world.cluster.put(
                Pod.KIND.raw(),
                yaml(
                        "{metadata: {name: importer-disk, labels: {cdi.kubevirt.io: importer}}, status: {phase: Succeeded}}"));
        world.create("disk", RAW + LOCAL);
        world.run(30);

        assertThat(world.phase("disk")).isEqualTo(Phase.PVC_BOUND);
        assertThat(world.condition("disk", "Running")).contains("importer-disk, which is not this PVC's");
    }

    @Test
    void aMissingSecretShowsWhetherItIsAVariableOrAMount() {
        world.kubelet.starting = false;
        world.create("a", RAW + LOCAL, Map.of(IMMEDIATE_BINDING, ""));
        world.create("b", RAW + LOCAL, Map.of(IMMEDIATE_BINDING, ""));
        world.run(2);
        world.setPod(
                "importer-a",
                Pod.PENDING,
                "{waiting: {reason: CreateContainerConfigError, message: 'secret \"s\" not found'}}");
        world.cluster.put(
                Kinds.EVENT.raw(),
                yaml(
                        "{metadata: {name: e}, type: Warning, reason: FailedMount, message: 'secret \"t\" not found', involvedObject: {kind: Pod, name: importer-b, uid: '%s'}}",
                        world.cluster
                                .get(Pod.KIND, key("importer-b"))
                                .metadata()
                                .uid()));
        world.run(2);

        assertThat(world.condition("a", "Running")).isEqualTo("CreateContainerConfigError: secret \"s\" not found");
        assertThat(world.condition("b", "Running")).isEqualTo("FailedMount: secret \"t\" not found");
        assertThat(world.warnings()).contains("CreateContainerConfigError", "ErrStartingPod");
    }

    @Test
    void passwordsInAnImportersErrorReachNoStatusOrEvent() {
        stallAnImport();
        world.setPod(
                "importer-disk",
                Pod.RUNNING,
                "{terminated: {exitCode: 1, reason: Error, message: 'Get \"https://me:hunter2@images.test/d?sig=hunter2\": EOF'}}");
        world.run(2);

        assertThat(world.condition("disk", "Running")).isEqualTo("Error: Get \"https://***@images.test/d?***\": EOF");
        assertThat(world.cluster.events().toString()).doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            http: {url: 'https://h/$(A)$$', secretRef: s, checksum: 'md5:0123456789abcdef0123456789abcdef'} | IMPORTER_ENDPOINT=https://h/$$(A)$$$ IMPORTER_SECRET_KEY=s/secretKey IMPORTER_CHECKSUM=md5:0123456789abcdef0123456789abcdef | cdi-data-vol
            http: {url: 'https://h/d', certConfigMap: c, insecureSkipVerify: true, extraHeaders: ['a:b'], secretExtraHeaders: [s]} | INSECURE_TLS=true IMPORTER_CERT_DIR=/certs IMPORTER_EXTRA_HEADER_0=a:b | cdi-data-vol cdi-cert-vol cdi-secret-extra-headers-vol-0
            s3: {url: 'https://h/b/d', secretRef: s} | IMPORTER_SOURCE=s3 IMPORTER_ACCESS_KEY_ID=s/accessKeyId | cdi-data-vol
            gcs: {url: 'gs://b/d', secretRef: s} | IMPORTER_SOURCE=gcs GOOGLE_APPLICATION_CREDENTIALS=/google/credentials.json | cdi-data-vol cdi-secret-vol
            registry: {url: 'docker://r.test:5000/d', platform: {architecture: arm64}} | INSECURE_TLS=true IMPORTER_REGISTRY_IMAGE_ARCHITECTURE=arm64 | cdi-data-vol cdi-scratch-vol
            registry: {url: 'docker://other.test/d:1', pullMethod: node} | IMPORTER_SOURCE=http IMPORTER_PULL_METHOD=node INSECURE_TLS=false | cdi-data-vol shared-volume
            blank: {} | IMPORTER_SOURCE=none PREALLOCATION=true | cdi-data-vol
            """)
    void eachSourceReachesTheImporter(String source, String variables, String volumes) {
        world.configure("insecureRegistries: ['r.test:5000'], preallocation: true");
        world.run(1);
        world.create("disk", "source: {" + source + "}" + LOCAL);
        world.run(1);

        JsonObject pod = world.made(Pod.KIND).get(0);
        assertThat(env(pod))
                .containsAllEntriesOf(
                        Splitter.on(' ').withKeyValueSeparator('=').split(variables));
        assertThat(pod.object("spec").array("volumes").objects().stream().map(volume -> volume.string("name")))
                .containsExactly(volumes.split(" ", -1));
    }

    @Test
    void aProxysCertificatesAreCopiedBesideThePod() {
        world.cluster.load(
                "{apiVersion: v1, kind: ConfigMap, metadata: {name: corp, namespace: cdi}, data: {ca.pem: trusted}}");
        world.configure("importProxy: {HTTPSProxy: 'http://proxy.test', trustedCAProxy: corp}");
        world.run(1);
        world.create("disk", RAW + LOCAL);
        world.run(10);

        assertThat(env(world.made(Pod.KIND).get(0)))
                .containsEntry("https_proxy", "http://proxy.test")
                .containsEntry("IMPORTER_PROXY_CERT_DIR", "/proxycerts/");
        assertThat(world.made(Kinds.CONFIG_MAP))
                .singleElement()
                .satisfies(
                        copy -> assertThat(copy.object("data").string("ca.pem")).isEqualTo("trusted"));
        assertThat(world.cluster.find(Kinds.CONFIG_MAP, key("import-proxy-cm-disk")))
                .isEmpty();
    }

    @Test
    void aClaimAnnotatedByHandIsFilledAndMayKeepItsPod() {
        world.handWritten("disk", Map.of(IMPORT_ENDPOINT, "http://images.test/d", RETAIN_POD, "true"));
        world.run(10);

        assertThat(world.pvc("disk").annotation(POD_PHASE)).isEqualTo("Succeeded");
        assertThat(world.remains()).containsExactly("Pod importer-disk", "disk");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theImporterOfAnImageStreamHasNoOwnerAndIsDeletedAllTheSame(boolean finishes) {
        world.kubelet.stalled.add(CdiLabels.IMPORTER);
        world.create("disk", "source: {registry: {imageStream: 'fedora:41'}}" + LOCAL);
        world.run(5);
        Pod pod = world.cluster.get(Pod.KIND, key("importer-disk"));
        assertThat(pod.metadata().owners()).isEmpty();
        assertThat(pod.containers()).extracting(Pod.Container::image).contains("fedora:41");
        if (finishes) {
            world.kubelet.stalled.clear();
        } else {
            world.cluster.client().delete(DataVolume.KIND, key("disk"));
        }
        world.run(10);
        assertThat(world.remains()).isEqualTo(finishes ? List.of("disk") : List.of());
    }

    private void stallAnImport() {
        world.kubelet.stalled.add(CdiLabels.IMPORTER);
        world.create("disk", RAW + LOCAL);
        world.run(5);
    }
}
