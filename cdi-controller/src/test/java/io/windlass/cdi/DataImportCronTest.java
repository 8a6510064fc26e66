package io.windlass.cdi;

import static io.windlass.cdi.World.key;
import static io.windlass.cdi.World.storage;
import static io.windlass.cdi.World.yaml;
import static io.windlass.kubevirt.cdi.CdiAnnotations.DESIRED_DIGEST;
import static io.windlass.kubevirt.cdi.CdiAnnotations.LAST_POLL_TIME;
import static io.windlass.kubevirt.cdi.CdiAnnotations.SELECTED_NODE;
import static org.assertj.core.api.Assertions.assertThat;

import io.kubernetes.client.openapi.models.V1PodSpec;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.windlass.cdi.cron.Schedule;
import io.windlass.cdi.storage.CloneSource;
import io.windlass.client.Patch;
import io.windlass.controller.Manager;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiLabels;
import io.windlass.kubevirt.cdi.DataImportCron;
import io.windlass.kubevirt.cdi.DataSource;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.cdi.StorageProfile;
import io.windlass.kubevirt.csi.VolumeSnapshot;
import io.windlass.kubevirt.csi.VolumeSnapshotContent;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Conditions;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.fake.FakeCluster;
import io.windlass.testkit.simulation.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DataImportCronTest {
    private static final String REGISTRY = "registry: {url: 'docker://registry.test:5000/fedora:latest'}";
    private static final String FROM_CRON = "sourceRef: {kind: DataSource, namespace: images, name: fedora}";
    private static final ObjectKey CRON = key("images/nightly");

    private final World world = new World(new FakeCluster()).withSnapshots();
    private final MeterRegistry meters = new SimpleMeterRegistry();

    @BeforeEach
    void start() {
        world.startStandIns(world::standIns);
        Manager manager = world.cluster.manager(builder -> builder.meters(meters));
        world.controllers(manager);
        manager.start();
    }

    @ParameterizedTest
    @ValueSource(strings = {"pvc", "snapshot"})
    void itFollowsAChangedDigestAndAVmClonedFromTheOldImageIsUntouched(String format) {
        useFormat(format);
        create(REGISTRY, "snap", "importsToKeep: 1");
        publish('a');
        assertThat(offered()).isEqualTo(source(format, 'a'));
        world.create("vm", FROM_CRON + storage("snap"), world.token(offered(), "vm"));
        world.run(15);
        assertThat(world.contents("vm")).isEqualTo(pinned('a'));
        world.storage.userWrites(world.pvc("vm").spec().volumeName(), "a guest's work");
        world.cluster.clearLog();
        publish('b');
        assertThat(offered()).isEqualTo(source(format, 'b'));
        assertThat(reason("UpToDate")).isEqualTo("UpToDate");
        assertThat(cron().status().sourceFormat()).isEqualTo(format);
        assertThat(world.remains()).containsExactly("vm", (format.equals("pvc") ? "" : "VolumeSnapshot ") + image('b'));
        assertThat(world.storage.damaged()).isEmpty();
        assertThat(world.cluster.writes()).noneMatch(write -> write.key().equals(key("vm")));
        assertThat(world.warnings()).isEmpty();
    }

    @Test
    void aDiskThatOnlyAwaitsTheGarbageCollectorIsNotOffered() {
        create(REGISTRY, "snap", "importsToKeep: 3");
        publish('a');
        publish('b');
        world.cluster.delayGarbageCollection(Duration.ofHours(1));
        world.cluster.client().delete(DataVolume.KIND, key(image('a')));

        publish('a');

        assertThat(offered()).isEqualTo(source("pvc", 'b'));
    }

    @Test
    void theDataSourceMovesOnlyToASnapshotThatIsReady() {
        useFormat("snapshot");
        create(REGISTRY, "snap", "");
        publish('a');
        world.cluster.onWrite(write -> world.storage.paused |=
                write.is(VolumeSnapshot.KIND) && write.before().isEmpty());
        publish('b');
        assertThat(offered()).isEqualTo(source("snapshot", 'a'));
        assertThat(reason("UpToDate")).isEqualTo("ImportProgressing");
        assertThat(world.remains()).contains(image('b'));
    }

    @Test
    void aChangeOfFormatKeepsAnImageOnOfferThroughout() {
        create(REGISTRY, "snap", "");
        publish('a');
        List<CloneSource> dangling = new ArrayList<>();
        world.cluster.onWrite(write -> Stream.of(offered())
                .filter(disk ->
                        world.cluster.find(disk.kind().raw(), disk.key()).isEmpty())
                .forEach(dangling::add));
        for (String format : List.of("snapshot", "pvc")) {
            useFormat(format);
            world.run(30);
            assertThat(offered()).isEqualTo(source(format, 'a'));
            assertThat(world.remains()).hasSize(1);
        }
        assertThat(dangling).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"waiting clone", "pod", "DataSource"})
    void anImageInUseIsCollectedOnlyAfterwards(String user) {
        create(REGISTRY, "snap", "importsToKeep: 0, retentionPolicy: None");
        publish('a');
        switch (user) {
            case "pod" -> world.user("reader", image('a'), true);
            case "DataSource" ->
                world.cluster.put(
                        DataSource.KIND.raw(),
                        yaml(
                                "{metadata: {namespace: images, name: pinned}, spec: {source: {pvc: {name: fedora-aaaaaaaaaaaa}}}}"));
            default -> world.create("vm", FROM_CRON + storage("snap-wait"), world.token(offered(), "vm"));
        }
        publish('b');
        world.run(120);
        assertThat(world.remains()).contains(image('a'), image('b'));
        switch (user) {
            case "pod" -> world.cluster.client().delete(Pod.KIND, key("images/reader"));
            case "DataSource" -> {
                assertThat(world.cluster
                                .get(DataSource.KIND, key("images/pinned"))
                                .metadata()
                                .labels())
                        .doesNotContainKeys(CdiLabels.CRON, CdiLabels.CRON_CLEANUP);
                world.cluster.client().delete(DataSource.KIND, key("images/pinned"));
            }
            default -> {
                world.annotate(Pvc.KIND, key("vm"), SELECTED_NODE, "node");
                world.run(15);
                assertThat(world.contents("vm")).isEqualTo(pinned('a'));
            }
        }
        world.run(70);
        assertThat(world.remains()).contains(image('b')).doesNotContain(image('a'));
    }

    @ParameterizedTest
    @CsvSource({"'', 3", "'garbageCollect: Never', 4"})
    void theNewestImagesAreKept(String options, int kept) {
        create(REGISTRY, "local", options);
        "abcd".chars().forEach(digit -> publish((char) digit));
        assertThat(world.remains())
                .isEqualTo("abcd"
                        .substring(4 - kept)
                        .chars()
                        .mapToObj(digit -> image((char) digit))
                        .toList());
    }

    @Test
    void aStrangersPvcOfTheExpectedNameIsNeitherOfferedNorLabelled() {
        world.golden(image('a'), "local");
        create(REGISTRY, "local", "retentionPolicy: None");
        publish('a');
        assertThat(reason("Progressing")).isEqualTo("ErrResourceExists");
        assertThat(world.cluster
                        .get(DataSource.KIND, key("images/fedora"))
                        .spec()
                        .source())
                .isEqualTo(DataSource.Source.NONE);
        world.cluster.client().delete(DataImportCron.KIND, CRON);
        world.run(10);
        assertThat(world.remains()).containsExactly(image('a'));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anImportYieldsToANewerDigestOnlyIfItIsFailing(boolean failing) {
        world.kubelet.stalled.add(CdiLabels.IMPORTER);
        create(REGISTRY, "local", "");
        publish('a');
        if (failing) {
            world.setPod(
                    "images/importer-fedora-aaaaaaaaaaaa",
                    Pod.RUNNING,
                    "{terminated: {exitCode: 1, reason: Error, message: manifest unknown}}");
        }
        world.run(1);
        publish('b');
        assertThat(world.cluster.list(DataVolume.KIND))
                .extracting(volume -> volume.metadata().key().toString())
                .containsExactly(image(failing ? 'b' : 'a'));
        world.kubelet.stalled.clear();
        world.run(30);
        assertThat(offered()).isEqualTo(source("pvc", 'b'));
    }

    @Test
    void aRecreatedCronReusesItsImagesAndNeverTakesBackAReleasedDataSource() {
        create(REGISTRY, "local", "");
        publish('a');
        world.cluster.client().delete(DataImportCron.KIND, CRON);
        create(REGISTRY, "local", "");
        publish('a');
        assertThat(world.made(Pod.KIND)).hasSize(1);
        assertThat(world.cluster.list(Kinds.CRON_JOB)).hasSize(1);
        world.cluster
                .client()
                .patch(
                        DataSource.KIND.raw(),
                        key("images/fedora"),
                        Patch.merge(yaml("metadata: {labels: {%s: null}}", CdiLabels.CRON)));
        publish('b');
        assertThat(offered()).isEqualTo(source("pvc", 'a'));
        assertThat(world.cluster
                        .get(DataSource.KIND, key("images/fedora"))
                        .metadata()
                        .label(CdiLabels.CRON))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"All, 1", "None, 0"})
    void deletingACronRemovesItsPollersAndWhatThePolicySays(String policy, int left) {
        world.cluster.put(
                Kinds.CRON_JOB.raw(),
                yaml(
                        "{metadata: {namespace: cdi, name: upstreams, labels: {%s: nightly, %s: images}}, spec: {}}",
                        CdiLabels.CRON, CdiLabels.CRON_NAMESPACE));
        create(REGISTRY, "local", "retentionPolicy: " + policy);
        publish('a');
        world.cluster.client().delete(DataImportCron.KIND, CRON);
        world.run(10);
        assertThat(world.cluster.list(Kinds.CRON_JOB)).isEmpty();
        assertThat(world.cluster.list(Kinds.JOB)).isEmpty();
        assertThat(world.cluster.list(DataSource.KIND)).hasSize(left);
        assertThat(world.remains()).hasSize(left);
        assertThat(meters.find("kubevirt.cdi.dataimportcron.outdated").gauges()).isEmpty();
    }

    @Test
    void aPollerJobHasWhatItNeedsAndOneThatNeverAnswersShows() {
        create("registry: {url: 'docker://registry.test/fedora', secretRef: s, certConfigMap: c}", "local", "");
        world.run(2);
        assertThat(cron().metadata().annotations()).isNotEmpty();
        V1PodSpec pod =
                world.cluster.list(Kinds.JOB).get(0).getSpec().getTemplate().getSpec();
        assertThat(pod.getContainers().get(0).getCommand())
                .containsExactly(
                        "/usr/bin/cdi-source-update-poller",
                        "-ns",
                        "images",
                        "-cron",
                        "nightly",
                        "-url",
                        "docker://registry.test/fedora",
                        "-certdir",
                        "/certs");
        assertThat(pod.getServiceAccountName()).isEqualTo("cdi-cronjob");
        assertThat(pod.getContainers().get(0).getSecurityContext().getRunAsUser())
                .isNull();
        assertThat(reason("UpToDate")).isEqualTo("NoDigest");
        world.cluster
                .client()
                .delete(
                        Kinds.JOB,
                        key("cdi/"
                                + world.cluster
                                        .list(Kinds.JOB)
                                        .get(0)
                                        .getMetadata()
                                        .getName()));
        world.run(400);
        assertThat(reason("UpToDate")).isEqualTo("PollFailed");
        assertThat(world.made(Kinds.JOB)).hasSize(2);
        assertThat(outdated()).isEqualTo(1);
        publish('a');
        assertThat(outdated()).isEqualTo(0);
    }

    @Test
    void aLongNameStillGetsItsCronJobAndItsImage() {
        String name = "n".repeat(100);
        world.cluster.put(DataImportCron.KIND.raw(), cronOf(name, REGISTRY, "local", "schedule: '@daily'"));
        world.annotate(DataImportCron.KIND, CRON.sibling(name), DESIRED_DIGEST, digest('a'));
        world.run(20);
        assertThat(world.cluster.list(Kinds.CRON_JOB).get(0).getMetadata().getName())
                .hasSizeLessThanOrEqualTo(52);
        assertThat(world.cluster.list(Kinds.JOB).get(0).getMetadata().getName()).hasSizeLessThanOrEqualTo(63);
        assertThat(offered()).isEqualTo(source("pvc", 'a'));
    }

    @Test
    void theKubeletsImageIdIsTheDigestOfAnImageThatNodesPull() {
        world.kubelet.stalled.add("image-container");
        create("registry: {url: 'docker://registry.test/fedora', pullMethod: node}", "local", "");
        world.run(3);

        world.cluster
                .client()
                .update(
                        Pod.KIND.raw(),
                        world.cluster.list(Pod.KIND).get(0).metadata().key(),
                        pod -> pod.with(
                                "status",
                                yaml(
                                        "{phase: Succeeded, containerStatuses: [{name: image-container, imageID: 'registry.test/fedora@%s', state: {terminated: {exitCode: 0}}}]}",
                                        digest('a'))));
        world.run(20);
        assertThat(offered()).isEqualTo(source("pvc", 'a'));
        assertThat(world.cluster.list(Pod.KIND)).isEmpty();
    }

    @Test
    void anImageStreamIsReadAgainOnSchedule() {
        Kind<JsonObject> streams = Kind.of("image.openshift.io/v1", "ImageStream", "imagestreams", JsonObject.class);
        world.cluster.register(streams);
        create("registry: {imageStream: 'fedora:41'}", "local", "");
        for (char digit : "ab".toCharArray()) {
            world.cluster.put(
                    streams,
                    yaml(
                            "{metadata: {namespace: images, name: fedora}, status: {tags: [{tag: '40', items: []}, {tag: '41', items: [{image: '%s', dockerImageReference: 'registry.test:5000/fedora@%s'}]}]}}",
                            digest(digit), digest(digit)));
            world.run(digit == 'a' ? 30 : 3600);
            assertThat(world.contents(image(digit))).isEqualTo(pinned(digit));
            assertThat(offered()).isEqualTo(source("pvc", digit));
        }
    }

    @Test
    void aPvcOfAnotherNamespaceIsClonedOnlyIfTheCronsAccountMay() {
        world.golden("golden", "local");
        List<String> users = new ArrayList<>();
        AtomicBoolean allowed = new AtomicBoolean();
        world.cluster.admit(Kinds.SUBJECT_ACCESS_REVIEW, review -> {
            users.add(review.object().object("spec").string("user"));
            return review.object().with("status", yaml("allowed: %s", allowed.get()));
        });
        create("pvc: {namespace: default, name: golden}", "local", "serviceAccountName: importer");
        world.run(1);
        assertThat(reason("Progressing")).isEqualTo("NotAuthorized");
        assertThat(world.cluster.list(DataVolume.KIND)).isEmpty();
        allowed.set(true);
        world.run(15);
        assertThat(world.cluster.list(DataVolume.KIND)).hasSize(1);
        assertThat(users).containsOnly("system:serviceaccount:images:importer");
    }

    @Test
    void aSecondCronOfOneDataSourceDoesNothing() {
        create(REGISTRY, "local", "");
        publish('a');
        world.cluster.put(DataImportCron.KIND.raw(), cronOf("second", REGISTRY, "local", "schedule: ''"));
        world.annotate(DataImportCron.KIND, CRON.sibling("second"), DESIRED_DIGEST, digest('b'));
        world.run(30);
        assertThat(world.warnings()).containsExactly("ErrDataSourceAlreadyManaged");
        assertThat(world.remains()).containsExactly(image('a'));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        0 */12 * * *                  | true
        @daily                        | true
        @every 1h30m                  | true
        15 3 ? JAN-JUN MON,sun        | true
        CRON_TZ=Europe/Oslo 0 0 * * 0 | true
        0 0 31 2 *                    | false
        61 * * * *                    | false
        * * * *                       | false
        @every often                  | false
        TZ=Nowhere 0 0 * * *          | false
        """)
    void aScheduleIsUsableOrSaysWhyNot(String schedule, boolean usable) {
        assertThat(Schedule.mistakeIn(schedule).isEmpty())
                .as("%s", Schedule.mistakeIn(schedule))
                .isEqualTo(usable);
    }

    @Test
    void underFaultsTheDataSourceNeverPointsAtAnImageThatIsNotWhole() {
        Simulation.of(scenario -> {
                    World own = new World(scenario.cluster()).withSnapshots();
                    String format = scenario.oneOf(List.of("pvc", "snapshot"));
                    own.cluster.put(
                            StorageProfile.KIND.raw(),
                            yaml("{metadata: {name: snap}, spec: {dataImportCronSourceFormat: %s}}", format));
                    own.cluster.put(
                            DataImportCron.KIND.raw(),
                            cronOf("nightly", REGISTRY, "snap", "schedule: '', importsToKeep: 1"));
                    scenario.controllers(own::controllers).environment(own::standIns);
                    for (char digit : "abc".toCharArray()) {
                        scenario.step(
                                        "publish " + digit,
                                        () -> own.annotate(DataImportCron.KIND, CRON, DESIRED_DIGEST, digest(digit)))
                                .pass(Duration.ofSeconds(scenario.oneOf(List.of(0, 4, 20))));
                    }
                    scenario.always(
                                    "the image on offer is whole",
                                    () -> offeredIn(own)
                                            .map(disk -> pinned(
                                                            disk.key().name().charAt("fedora-".length()))
                                                    .equals(contentsOf(disk, own)))
                                            .orElse(true))
                            .eventually(
                                    "the last image is on offer, and no other is left",
                                    () -> offeredIn(own).equals(Optional.of(source(format, 'c')))
                                            && own.remains().size() == 1);
                })
                .seeds(10)
                .run();
    }

    private static String contentsOf(CloneSource disk, World world) {
        return disk.isSnapshot()
                ? world.cluster
                        .find(VolumeSnapshot.KIND, disk.key())
                        .filter(VolumeSnapshot::isReady)
                        .map(snapshot ->
                                world.storage.disks.get(snapshot.metadata().uid()))
                        .orElse("")
                : world.cluster
                        .find(Pvc.KIND, disk.key())
                        .filter(pvc -> !pvc.metadata().isDeleting())
                        .map(world.storage::contentsOf)
                        .orElse("");
    }

    private void useFormat(String format) {
        world.cluster.put(
                VolumeSnapshotContent.KIND.raw(), yaml("{metadata: {name: content}, spec: {driver: efs.csi.aws.com}}"));
        world.run(1);
        world.cluster
                .client()
                .patch(
                        StorageProfile.KIND.raw(),
                        ObjectKey.named("snap"),
                        Patch.merge(yaml("spec: {dataImportCronSourceFormat: %s}", format)));
    }

    private void create(String source, String storageClass, String options) {
        world.cluster
                .client()
                .create(
                        DataImportCron.KIND.raw(),
                        cronOf("nightly", source, storageClass, "schedule: '0 * * * *', " + options));
    }

    private static JsonObject cronOf(String name, String source, String storageClass, String options) {
        return yaml(
                "{metadata: {namespace: images, name: %s}, spec: {managedDataSource: fedora, template: {spec: {source: {%s}%s}}, %s}}",
                name, source, storage(storageClass), options);
    }

    /** Does what the poller does. */
    private void publish(char digit) {
        world.run(1);
        world.annotate(DataImportCron.KIND, CRON, DESIRED_DIGEST, digest(digit));
        world.annotate(
                DataImportCron.KIND,
                CRON,
                LAST_POLL_TIME,
                world.cluster.scheduler().now().toString());
        world.run(20);
    }

    private DataImportCron cron() {
        return world.cluster.get(DataImportCron.KIND, CRON);
    }

    private String reason(String condition) {
        return Conditions.find(cron().status().conditions(), condition)
                .orElseThrow()
                .reason();
    }

    private double outdated() {
        return meters.get("kubevirt.cdi.dataimportcron.outdated")
                .tags("namespace", "images", "cron_name", "nightly", "pending", "false")
                .gauge()
                .value();
    }

    private CloneSource offered() {
        return offeredIn(world).orElseThrow();
    }

    private static Optional<CloneSource> offeredIn(World world) {
        return world.cluster
                .find(DataSource.KIND, key("images/fedora"))
                .map(DataSource::resolved)
                .flatMap(named -> CloneSource.of(named.pvc(), named.snapshot(), "images"));
    }

    private static CloneSource source(String format, char digit) {
        return format.equals("pvc") ? CloneSource.pvc(key(image(digit))) : CloneSource.snapshot(key(image(digit)));
    }

    private static String digest(char digit) {
        return "sha256:" + String.valueOf(digit).repeat(64);
    }

    private static String image(char digit) {
        return "images/fedora-" + String.valueOf(digit).repeat(12);
    }

    private static String pinned(char digit) {
        return "docker://registry.test:5000/fedora@" + digest(digit);
    }
}
