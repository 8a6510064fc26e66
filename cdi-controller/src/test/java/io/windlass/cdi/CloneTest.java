package io.windlass.cdi;

import static io.windlass.cdi.World.GOLDEN;
import static io.windlass.cdi.World.KEYS;
import static io.windlass.cdi.World.RAW;
import static io.windlass.cdi.World.SNAPSHOT_CLASS;
import static io.windlass.cdi.World.claims;
import static io.windlass.cdi.World.cloneOf;
import static io.windlass.cdi.World.key;
import static io.windlass.cdi.World.sign;
import static io.windlass.cdi.World.storage;
import static io.windlass.cdi.World.volumeOf;
import static io.windlass.cdi.World.yaml;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_REQUEST;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_TOKEN;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_TYPE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.EXTENDED_CLONE_TOKEN;
import static io.windlass.kubevirt.cdi.CdiAnnotations.PRE_POPULATED;
import static io.windlass.kubevirt.cdi.CdiAnnotations.RUNNING_CONDITION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.cdi.storage.CloneSource;
import io.windlass.cdi.storage.CloneType;
import io.windlass.cdi.storage.PersistentVolume;
import io.windlass.cdi.storage.PvcConditions;
import io.windlass.cdi.storage.StorageClass;
import io.windlass.cdi.worker.WorkerNames;
import io.windlass.controller.Manager;
import io.windlass.daemon.certificates.KeyType;
import io.windlass.json.Amount;
import io.windlass.json.Codec;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiCrds;
import io.windlass.kubevirt.cdi.CdiFinalizers;
import io.windlass.kubevirt.cdi.CdiLabels;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.cdi.DataVolume.Phase;
import io.windlass.kubevirt.csi.VolumeSnapshot;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.fake.FakeCluster;
import io.windlass.testkit.fake.Write;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CloneTest {
    private static final CloneSource REMOTE = CloneSource.pvc(key("images/golden"));
    private static final String NIGHTLY = "source: {snapshot: {namespace: default, name: nightly}}";

    private final World world = World.running();

    @ParameterizedTest
    @CsvSource({
        "local, copy, golden",
        "local, copy, images/golden",
        "snap, snapshot, golden",
        "snap, snapshot, images/golden",
        "ceph, csi-clone, images/golden"
    })
    void theProfileChoosesHowAndOnlySourceAndCopyRemain(String storageClass, String type, String source) {
        world.golden(source, storageClass);
        world.create(
                "copy", cloneOf(source) + storage(storageClass), world.token(CloneSource.pvc(key(source)), "copy"));
        world.run(15);

        assertCloned("copy", type);
        assertThat(world.remains()).containsExactlyInAnyOrder("copy", source);
        assertThat(world.cluster.writesBy(FakeCluster.MANAGER).stream().map(Write::key))
                .doesNotContain(key(source));
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "snap"})
    void twentyClonesOfOneClaimAllFinish(String storageClass) {
        world.golden("golden", storageClass);
        List<String> names = IntStream.range(0, 20).mapToObj(i -> "copy-" + i).toList();
        names.forEach(
                name -> world.create(name, cloneOf("golden") + ", storage: {storageClassName: " + storageClass + "}"));
        world.run(60);

        assertThat(names)
                .allMatch(name -> world.phase(name) == Phase.SUCCEEDED
                        && world.contents(name).equals(GOLDEN));
        assertThat(world.remains()).hasSize(21).containsAll(names).contains("golden");
    }

    @ParameterizedTest
    @ValueSource(strings = {"missing", "in use"})
    void aSourceThatIsUnavailableForLongerThanTheTokenLastsIsClonedAfterwards(String trouble) {
        if (trouble.equals("in use")) {
            world.golden("images/golden", "local");
            world.user("writer", "images/golden", false);
        }
        world.create("copy", cloneOf("images/golden") + storage("local"), world.token(REMOTE, "copy"));
        world.run(400);
        assertThat(world.condition("copy", trouble.equals("in use") ? "Running" : "Bound"))
                .startsWith(trouble.equals("in use") ? "CloneSourceInUse" : "CloneWithoutSource");
        assertThat(world.made(Pod.KIND)).isEmpty();

        if (trouble.equals("in use")) {
            world.cluster.client().delete(Pod.KIND, key("images/writer"));
        } else {
            world.golden("images/golden", "local");
        }
        world.run(10);
        assertCloned("copy", "copy");
    }

    @ParameterizedTest
    @CsvSource({
        "expired, expired",
        "target, another target",
        "source, another source",
        "forged, not signed",
        "garbage, well-formed",
        "unsigned, well-formed",
        "none, missing"
    })
    void aBadTokenNeverOpensTheSource(String fault, String words) {
        world.golden("images/golden", "local");
        Map<String, String> forVolume = badToken(fault, "copy");
        Map<String, String> forClaim = new HashMap<>(badToken(fault, "bare"));
        forClaim.put(CLONE_REQUEST, "images/golden");
        world.create("copy", cloneOf("images/golden") + ", storage: {}", forVolume);
        world.handWritten("bare", forClaim);
        world.create("other", RAW + storage("local"));
        world.run(60);

        assertThat(world.condition("copy", "Running"))
                .startsWith("ErrInvalidCloneToken: The clone token")
                .contains(words);
        assertThat(PvcConditions.blockedIn(world.pvc("bare").metadata(), RUNNING_CONDITION)
                        .orElseThrow()
                        .message())
                .contains(words);
        assertThat(world.warnings()).containsExactly("ErrInvalidCloneToken", "ErrInvalidCloneToken");
        assertThat(world.cluster.writesBy(FakeCluster.MANAGER))
                .noneMatch(write -> write.key().namespace().equals("images"));
        assertThat(world.cluster.events().toString()).doesNotContain("eyJ");
        assertThat(world.phase("other")).isEqualTo(Phase.SUCCEEDED);
    }

    private Map<String, String> badToken(String fault, String target) {
        Instant now = world.cluster.scheduler().now();
        JsonObject good = claims(REMOTE, key(target), now);
        return switch (fault) {
            case "expired" -> Map.of(CLONE_TOKEN, sign(claims(REMOTE, key(target), now.minusSeconds(320)), KEYS));
            case "target" -> world.token(REMOTE, "elsewhere");
            case "source" -> world.token(CloneSource.snapshot(REMOTE.key()), target);
            case "forged" -> Map.of(CLONE_TOKEN, sign(good, KeyType.RSA_2048.generate(new SecureRandom())));
            case "garbage" -> Map.of(CLONE_TOKEN, "not.a.token");
            case "unsigned" ->
                Map.of(
                        CLONE_TOKEN,
                        "eyJhbGciOiJub25lIn0."
                                + Base64.getUrlEncoder()
                                        .withoutPadding()
                                        .encodeToString(good.toString().getBytes(UTF_8))
                                + ".");
            default -> Map.of();
        };
    }

    @Test
    void aLastingTokenIsOfNoUseToALaterVolumeOfTheSameName() {
        world.create("copy", cloneOf("images/golden") + storage("local"), world.token(REMOTE, "copy"));
        world.run(1);
        String lasting =
                world.volume("copy").metadata().annotation(EXTENDED_CLONE_TOKEN).orElseThrow();
        world.cluster.client().delete(DataVolume.KIND, key("copy"));
        world.golden("images/golden", "local");
        world.create("copy", cloneOf("images/golden") + storage("local"), Map.of(EXTENDED_CLONE_TOKEN, lasting));
        world.run(10);

        assertThat(world.condition("copy", "Running")).contains("another target");
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "snap"})
    void deletingAVolumeInMidCloneLeavesOnlyTheSource(String storageClass) {
        world.golden("images/golden", storageClass);
        world.kubelet.stalled.add(CdiLabels.CLONE_SOURCE);
        world.storage.paused = storageClass.equals("snap");
        world.create("copy", cloneOf("images/golden") + storage(storageClass), world.token(REMOTE, "copy"));
        world.run(10);
        assertThat(world.remains()).contains("copy with finalizer").anyMatch(line -> line.contains(" images/"));

        world.cluster.client().delete(DataVolume.KIND, key("copy"));
        world.run(5);
        assertThat(world.remains()).containsExactly("images/golden");
    }

    @Test
    void aWriterThatStartsInMidCopyStopsItButAReaderDoesNot() {
        world.golden("golden", "local");
        world.user("reader", "golden", true);
        world.kubelet.stalled.add(CdiLabels.CLONE_SOURCE);
        world.create("copy", cloneOf("golden") + storage("local"));
        world.run(10);
        assertThat(world.remains()).anyMatch(line -> line.endsWith("-source-pod"));

        world.user("writer", "golden", false);
        world.run(2);
        assertThat(world.remains()).noneMatch(line -> line.endsWith("-source-pod"));
        assertThat(world.condition("copy", "Running"))
                .startsWith("CloneSourceInUse")
                .contains("writer");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCopyThatFinishesAfterAWriterBeganIsMadeAgain(boolean seenInTime) {
        World slow = new World(new FakeCluster()).withSnapshots();
        Manager controller = slow.start();
        slow.golden("golden", "local");
        slow.kubelet.stalled.add(CdiLabels.CLONE_SOURCE);
        slow.create("copy", cloneOf("golden") + storage("local"));
        slow.run(10);
        String sender = WorkerNames.sourcePod(slow.pvc("copy"));
        slow.cluster.client().update(Pod.KIND.raw(), key(sender), pod -> withFinalizers(pod, "test/grace-period"));

        if (!seenInTime) {
            controller.close();
        }
        slow.user("writer", "golden", false);
        slow.run(2);
        if (seenInTime) {
            slow.cluster.client().delete(Pod.KIND, key("writer"));
        }
        slow.setPod(sender, Pod.SUCCEEDED, "{terminated: {exitCode: 0}}");
        slow.run(3);
        assertThat(slow.kubelet.reported).hasSize(1);
        if (!seenInTime) {
            slow.cluster.start(slow::controllers);
        }
        slow.run(3);
        assertThat(slow.phases("copy")).doesNotContain(Phase.SUCCEEDED);
        assertThat(slow.condition("copy", "Running")).startsWith("CloneSourceInUse");

        slow.cluster.client().delete(Pod.KIND, key("writer"));
        slow.storage.disks.put("pv-golden", "as the writer left it");
        slow.kubelet.stalled.clear();
        slow.cluster.client().update(Pod.KIND.raw(), key(sender), pod -> withFinalizers(pod));
        slow.run(30);
        assertThat(slow.phase("copy")).isEqualTo(Phase.SUCCEEDED);
        assertThat(slow.contents("copy")).isEqualTo("as the writer left it");
    }

    private static JsonObject withFinalizers(JsonObject pod, String... finalizers) {
        return pod.edit("metadata", metadata -> metadata.with("finalizers", Codec.encode(List.of(finalizers))));
    }

    @ParameterizedTest
    @CsvSource({"initContainers, Pending, true", "containers, Running, false", "containers, Succeeded, false"})
    void aWriterThatComesAndGoesDuringACopySpoilsIt(String containers, String phase, boolean controllerRuns) {
        World own = new World(new FakeCluster()).withSnapshots();
        Manager controller = own.start();
        own.golden("golden", "local");
        own.kubelet.stalled.add(CdiLabels.CLONE_SOURCE);
        own.create("copy", cloneOf("golden") + storage("local"));
        own.run(10);
        if (!controllerRuns) {
            controller.close();
        }

        own.cluster.put(Pod.KIND.raw(), yaml("""
                metadata: {name: writer}
                spec:
                  volumes: [{name: v, persistentVolumeClaim: {claimName: golden}}]
                  %s: [{name: c, volumeMounts: [{name: v, mountPath: /v}]}]
                status: {phase: %s}""", containers, phase));
        own.storage.userWrites("pv-golden", "torn");
        own.kubelet.stalled.clear();
        own.run(5);
        own.storage.userWrites("pv-golden", GOLDEN);
        own.cluster.client().delete(Pod.KIND, key("writer"));
        if (!controllerRuns) {
            own.cluster.start(own::controllers);
        }
        own.run(30);

        assertThat(own.phase("copy")).isEqualTo(Phase.SUCCEEDED);
        assertThat(own.contents("copy")).isEqualTo(GOLDEN);
    }

    @Test
    void aTornCopyFromBlockToFilesystemIsRepeated() {
        world.golden("golden", "local", "Block", "1Gi");
        world.kubelet.stalled.add(CdiLabels.CLONE_SOURCE);
        world.create("copy", cloneOf("golden") + ", storage: {resources: {requests: {storage: 2Gi}}}");
        world.run(10);
        world.storage.disks.put(world.pvc("copy").spec().volumeName(), "half a disk");
        world.user("writer", "golden", false);
        world.run(5);
        world.cluster.client().delete(Pod.KIND, key("writer"));
        world.kubelet.stalled.clear();
        world.run(30);

        assertCloned("copy", "copy");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cdi.kubevirt.io/storage.import.sourceVolumeMode: Filesystem | ''
            ''                                                          | 'persistentVolumeClaimName: golden'
            """)
    void aSnapshotIsRestoredInTheModeThatItWasTakenIn(String annotations, String source) {
        world.golden("golden", "snap");
        world.snapshot("nightly", GOLDEN, "", annotations, source);
        world.create(
                "copy",
                NIGHTLY
                        + ", storage: {storageClassName: snap, volumeMode: Block, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}");
        world.run(20);

        assertCloned("copy", "copy");
        assertThat(restoredPvcs()).singleElement().matches(pvc -> !pvc.spec().isBlock());
    }

    @Test
    void aSnapshotOfUnknownModeIsNotRestored() {
        world.snapshot("nightly", GOLDEN, "", "", "");
        world.create("copy", NIGHTLY + storage("snap"));
        world.run(20);

        assertThat(world.condition("copy", "Running"))
                .startsWith("CloneValidationFailed")
                .contains("sourceVolumeMode");
        assertThat(restoredPvcs()).isEmpty();
    }

    @Test
    void aSnapshotIsRestoredInTheClassOfItsOwnPvc() {
        for (String name : List.of("a-pool", "own-pool", "z-pool")) {
            world.cluster.put(
                    StorageClass.KIND.raw(), yaml("{metadata: {name: %s}, provisioner: efs.csi.aws.com}", name));
        }
        world.golden("golden", "own-pool");
        world.snapshot("nightly", GOLDEN, "sourceVolumeMode: Filesystem", "", "persistentVolumeClaimName: golden");
        world.create("copy", NIGHTLY + storage("local"));
        world.run(20);

        assertCloned("copy", "copy");
        assertThat(restoredPvcs()).extracting(Pvc::storageClass).containsExactly("own-pool");
    }

    private List<Pvc> restoredPvcs() {
        return world.made(Pvc.KIND).stream()
                .map(Pvc::new)
                .filter(pvc -> pvc.contents().hasDataSource())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"snap", "ceph"})
    void theStorageNeverClonesALargerVolumeThanTheTargetPaysFor(String storageClass) {
        world.golden("golden", storageClass, "Filesystem", "10Gi");
        world.create("copy", cloneOf("golden") + storage(storageClass));
        world.run(20);

        assertThat(world.condition("copy", "Running")).startsWith("ErrIncompatiblePVC");
        assertThat(world.pvc("copy").isBound()).isFalse();
        assertThat(world.made(VolumeSnapshot.KIND)).isEmpty();
        assertThat(world.cluster.list(Pvc.KIND)).map(Pvc::name).containsExactlyInAnyOrder("golden", "copy");
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "snap"})
    void aTokenIsVoidOnceItsCloneHasSucceeded(String storageClass) {
        world.golden("images/golden", storageClass);
        world.create("copy", cloneOf("images/golden") + storage(storageClass), world.token(REMOTE, "copy"));
        world.run(15);
        assertThat(world.phase("copy")).isEqualTo(Phase.SUCCEEDED);

        world.cluster.client().delete(Pvc.KIND, key("copy"));
        world.run(30);

        assertThat(world.condition("copy", "Running")).startsWith("ErrInvalidCloneToken");
        assertThat(world.warnings()).contains("PVCDeleted");
        assertThat(world.remains()).containsExactly("images/golden");
    }

    @Test
    void aDriverThatReportsSnapshotsOfSizeZeroStillClones() {
        world.storage.reportsSizeZero = true;
        world.golden("golden", "snap");
        world.create("copy", cloneOf("golden") + storage("snap"));
        world.run(15);
        assertCloned("copy", "snapshot");
        assertThat(world.pvc("copy").capacity()).isEqualTo(world.pvc("golden").capacity());
    }

    @ParameterizedTest
    @CsvSource({"snap, pvc", "snap, snapshot", "local, snapshot"})
    void classesThatCannotRestoreAreGivenUpForOneThatCan(String targetClass, String sourceKind) {
        world.cluster.put(StorageClass.KIND.raw(), yaml("{metadata: {name: z-pool}, provisioner: efs.csi.aws.com}"));
        world.storage.isolated.addAll(List.of("snap", "snap-wait"));
        world.golden("golden", "z-pool");
        world.snapshot("nightly", GOLDEN);
        world.create("copy", (sourceKind.equals("pvc") ? cloneOf("golden") : NIGHTLY) + storage(targetClass));
        world.run(60);
        assertThat(world.condition("copy", "Running")).contains("another pool");
        world.run(400);
        assertCloned("copy", "copy");
        assertThat(world.remains()).containsExactly("copy", "golden", "VolumeSnapshot nightly");
    }

    @Test
    void aBackupOfACloneIsRestoredWithoutItsSource() {
        world.bound(yaml("""
        metadata:
          namespace: default
          name: copy
          finalizers: [cdi.kubevirt.io/clonePopulator]
          annotations: {cdi.kubevirt.io/storage.populatedFor: copy, cdi.kubevirt.io/dataSourceNamespace: images, cdi.kubevirt.io/cloneType: snapshot}
        spec:
          storageClassName: snap
          resources: {requests: {storage: 1Gi}}
          dataSourceRef: {apiGroup: cdi.kubevirt.io, kind: VolumeCloneSource, name: volume-clone-source-gone}"""), GOLDEN);
        JsonObject volume = volumeOf(
                "copy",
                cloneOf("images/golden") + storage("snap"),
                Map.of(PRE_POPULATED, "copy", CLONE_TOKEN, "expired"));
        world.cluster.client().create(DataVolume.KIND.raw(), withFinalizers(volume, CdiFinalizers.DATA_VOLUME));
        world.run(15);
        assertCloned("copy", "snapshot");
        assertThat(world.volume("copy").metadata().finalizers()).isEmpty();
        assertThat(world.remains()).containsExactly("copy");
        assertThat(world.warnings()).isEmpty();
    }

    @Test
    void aSourceIsNotClonedUntilItIsFilled() {
        world.kubelet.stalled.add(CdiLabels.IMPORTER);
        world.create("golden", RAW + storage("snap"));
        world.create("copy", cloneOf("golden") + storage("snap"));
        world.run(20);
        assertThat(world.condition("copy", "Running")).startsWith("CloneSourceNotReady");

        world.kubelet.stalled.clear();
        world.run(10);
        assertThat(world.contents("copy")).isEqualTo("http://images.test/disk.raw");
    }

    @Test
    void snapshotsAreUsedAsSoonAsTheirCrdsAndAClassAppear() {
        World late = new World(new FakeCluster());
        late.start();
        late.golden("golden", "snap");
        late.create("before", cloneOf("golden") + storage("snap"));
        late.run(15);
        CdiCrds.snapshots().forEach(crd -> late.cluster.client().create(Kinds.CUSTOM_RESOURCE_DEFINITION.raw(), crd));
        late.cluster.load(SNAPSHOT_CLASS);
        late.run(30);
        late.create("after", cloneOf("golden") + storage("snap"));
        late.run(15);

        assertThat(late.warnings()).containsOnly("NoVolumeSnapshotClass");
        assertThat(Stream.of("before", "after").map(name -> CloneType.of(late.pvc(name)) + " " + late.phase(name)))
                .containsExactly("copy Succeeded", "snapshot Succeeded");
    }

    @Test
    void anUnrelatedSnapshotWithTheVolumesNameIsNeitherUsedNorDeleted() {
        world.golden("golden", "snap");
        world.snapshot("copy", "other data");
        world.create("copy", cloneOf("golden") + storage("snap"));
        world.run(15);
        assertCloned("copy", "snapshot");

        world.cluster.client().delete(DataVolume.KIND, key("copy"));
        world.run(5);
        assertThat(world.remains()).containsExactly("golden", "VolumeSnapshot copy");
    }

    @ParameterizedTest
    @CsvSource({"snap, snapshot", "local, copy"})
    void aSnapshotIsASourceOnAnyClass(String storageClass, String type) {
        world.snapshot("images/nightly", GOLDEN);
        world.create(
                "copy",
                "source: {snapshot: {namespace: images, name: nightly}}, storage: {storageClassName: " + storageClass
                        + "}",
                world.token(CloneSource.snapshot(key("images/nightly")), "copy"));
        world.run(15);

        assertCloned("copy", type);
        assertThat(world.pvc("copy").request()).isEqualTo(Amount.parse("1Gi"));
        assertThat(world.remains()).containsExactly("copy", "VolumeSnapshot images/nightly");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            local | storageClassName: local, resources: {requests: {storage: 1Gi}} | NoPopulator
            local | storageClassName: snap, resources: {requests: {storage: 1Gi}} | IncompatibleProvisioners
            ceph | storageClassName: ceph, resources: {requests: {storage: 2Gi}} | NoVolumeExpansion
            snap | storageClassName: snap, volumeMode: Block, accessModes: [ReadWriteOnce] | IncompatibleVolumeModes
            """)
    void aFallbackSaysWhy(String sourceClass, String target, String reason) {
        world.golden("golden", sourceClass);
        world.create("copy", cloneOf("golden") + ", storage: {" + target + "}");
        world.run(15);

        assertCloned("copy", "copy");
        assertThat(world.warnings()).containsOnly(reason);
    }

    @Test
    void aLargerTargetIsGrownBeforeItIsHandedOver() {
        world.golden("golden", "snap");
        world.create(
                "copy",
                cloneOf("golden")
                        + ", pvc: {storageClassName: snap, accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}");
        world.run(15);

        assertCloned("copy", "snapshot");
        assertThat(world.phases("copy")).containsSubsequence(Phase.PREP_CLAIM_IN_PROGRESS, Phase.SUCCEEDED);
        assertThat(world.remains()).containsExactly("copy", "golden");
    }

    @Test
    void aTargetThatWasGivenAPvIsCopiedIntoOnceAnAdministratorAllowsIt() {
        world.golden("golden", "snap");
        world.storage.paused = true;
        world.create("copy", cloneOf("golden") + storage("snap"));
        world.run(3);
        world.freePv("free", "snap", "claimRef: {namespace: default, name: copy}");
        world.run(15);
        assertThat(world.condition("copy", "Running")).startsWith("ErrVolumeMayHoldData");
        assertThat(world.storage.damaged()).isEmpty();

        world.annotate(PersistentVolume.KIND, ObjectKey.named("free"), "windlass.io/writable-by", "default/copy");
        world.run(15);

        assertCloned("copy", "copy");
        assertThat(world.remains()).containsExactly("copy", "golden");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pvc: {storageClassName: local, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}} | CloneValidationFailed
            storage: {resources: {requests: {storage: 100Mi}}} | ErrIncompatiblePVC
            storage: {resources: {requests: {storage: 1Gi}}}, contentType: archive | CloneValidationFailed
            """)
    void aTargetThatCannotHoldTheSourceGetsNoHelper(String target, String reason) {
        world.golden("golden", "local");
        world.create("copy", cloneOf("golden") + ", " + target);
        world.run(15);

        assertThat(world.condition("copy", "Running")).startsWith(reason);
        assertThat(world.made(Pod.KIND)).isEmpty();
    }

    @Test
    void aChainOfDataSourcesResolvesAndPassesOnItsDefaults() {
        world.cluster.load("""
                {apiVersion: cdi.kubevirt.io/v1beta1, kind: DataSource, metadata: {name: latest}, spec: {source: {dataSource: {name: v41}}}}
                ---
                {apiVersion: cdi.kubevirt.io/v1beta1, kind: DataSource, metadata: {name: v41}, spec: {source: {pvc: {name: golden}}}}""");
        world.create("copy", "sourceRef: {kind: DataSource, name: latest}" + storage("local"));
        world.run(5);
        assertThat(world.condition("copy", "Running")).contains("DataSource default/latest");

        world.golden("golden", "local");
        world.cluster
                .client()
                .update(
                        Pvc.KIND,
                        key("golden"),
                        pvc -> new Pvc(pvc.json()
                                .with(
                                        "metadata",
                                        pvc.metadata()
                                                .withLabel("instancetype.kubevirt.io/default-preference", "fedora")
                                                .json())));
        world.run(15);
        assertCloned("copy", "copy");
        assertThat(world.volume("copy").spec().source()).isNull();
        assertThat(world.pvc("copy").metadata().label("instancetype.kubevirt.io/default-preference"))
                .contains("fedora");
    }

    private void assertCloned(String name, String type) {
        assertThat(world.phase(name)).as("%s", world.volume(name).conditions()).isEqualTo(Phase.SUCCEEDED);
        assertThat(world.contents(name)).isEqualTo(GOLDEN);
        assertThat(world.volume(name).metadata().annotation(CLONE_TYPE)).contains(type);
    }
}
