package io.windlass.virt.vmi;

import static io.windlass.virt.rig.Guests.GUEST;
import static io.windlass.virt.rig.Guests.POD;
import static io.windlass.virt.rig.Guests.VMI;
import static io.windlass.virt.rig.Guests.key;
import static io.windlass.virt.rig.Guests.vmi;
import static io.windlass.virt.rig.Guests.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.windlass.client.Patch;
import io.windlass.client.UnknownOutcomeException;
import io.windlass.client.Verb;
import io.windlass.controller.Manager;
import io.windlass.json.Edits;
import io.windlass.json.Json;
import io.windlass.json.JsonObject;
import io.windlass.json.JsonPatch;
import io.windlass.kubevirt.core.KubeVirt;
import io.windlass.kubevirt.core.VirtAnnotations;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.core.VirtConditions;
import io.windlass.kubevirt.core.VirtFinalizers;
import io.windlass.kubevirt.core.VirtLabels;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiMigration;
import io.windlass.kubevirt.core.VmiPhase;
import io.windlass.kubevirt.core.VmiSpec;
import io.windlass.kubevirt.core.VmiStatus;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.resource.Conditions;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.time.Cancellable;
import io.windlass.virt.pods.LauncherPod;
import io.windlass.virt.rig.Guests;
import io.windlass.virt.rig.Rig;
import io.windlass.virt.rig.StandInKubelet;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VmiLifeTest {
    private final Rig rig = new Rig().start();

    private String condition(String type) {
        return Rig.brief(rig.vmi().status().conditions(), type);
    }

    private ObjectKey podKey() {
        return rig.pod().metadata().key();
    }

    private void schedule() {
        rig.patch(POD, podKey(), "spec: {nodeName: node1}");
        rig.edit(POD, podKey(), StandInKubelet::running);
    }

    @Test
    void aBareVmiGetsAPodAFinalizerAndAPhase() {
        rig.create(VMI, vmi("guest", "{}"));

        assertThat(rig.pod().name()).startsWith("virt-launcher-guest-");
        assertThat(rig.phase()).isEqualTo(VmiPhase.SCHEDULING);
        assertThat(rig.vmi().status().enteredAt(VmiPhase.PENDING)).isPresent();
        assertThat(rig.vmi().metadata().finalizers()).containsExactly(VirtFinalizers.VMI);
        assertThat(rig.vmi().metadata().annotation(VirtAnnotations.LATEST_OBSERVED_API_VERSION))
                .contains("v1");
        assertThat(rig.vmi().status().launcherImage()).isEqualTo(Rig.IMAGE);
        assertThat(condition("Ready")).isEqualTo("False GuestNotRunning");
    }

    @Test
    void theHandOverIsOneWriteWithAllThatVirtHandlerNeeds() {
        rig.create(VMI, vmi("guest", "{}"));
        rig.cluster.clearLog();
        schedule();

        List<VirtualMachineInstance> written = rig.writes().stream()
                .flatMap(write -> write.after(VMI).stream())
                .toList();
        assertThat(written).hasSize(1);
        VmiStatus status = written.get(0).status();
        assertThat(written.get(0).metadata().label(VirtLabels.NODE_NAME)).contains("node1");
        assertThat(status.activePods()).isEqualTo(Map.of(rig.pod().metadata().uid(), "node1"));
        assertThat(Edits.covers(status.json(), yaml("""
                {phase: Scheduled, nodeName: node1, migrationTransport: Unix, qosClass: Burstable,
                 volumeStatus: [{name: root, target: ""}], interfaces: [{name: default, podInterfaceName: eth0}]}
                """))).as(status.toString()).isTrue();
    }

    @Test
    void itIsReadyAfterFiveWritesAndOneEventAndThenAtRest() {
        rig.playNode();
        rig.create(VMI, vmi("guest", "{}"));
        rig.cluster.advance(Duration.ofHours(1));

        assertThat(condition("Ready")).isEqualTo("True");
        assertThat(rig.pod().metadata().label(VirtLabels.NODE_NAME)).contains("node1");
        assertThat(rig.writes()).hasSize(5);
        assertThat(rig.eventReasons()).containsExactly("SuccessfulCreate");
    }

    @Test
    void aKubeletThatIsSlowToSeeTheGateCostsNoWrite() {
        rig.create(VMI, vmi("guest", "{}"));
        LauncherPod beforeTheGate = StandInKubelet.running(rig.pod());
        rig.edit(POD, podKey(), pod -> beforeTheGate);
        rig.patch(POD, podKey(), "spec: {nodeName: node1}");
        rig.cluster.clearLog();

        rig.end(GUEST, VmiPhase.RUNNING);
        assertThat(rig.writes()).isEmpty();
        rig.edit(POD, podKey(), StandInKubelet::running);
        assertThat(condition("Ready")).isEqualTo("True");
    }

    @Test
    void aLostReplyMakesNoSecondPodWhileThePodWatchLags() {
        Rig lagging = new Rig();
        lagging.startLaggingOn(POD);
        lagging.cluster.loseNextReply(request ->
                request.verb() == Verb.CREATE && request.type().kind().equals("Pod"));
        lagging.create(VMI, vmi("guest", "{}"));
        lagging.cluster.advance(Duration.ofMinutes(2));

        assertThat(lagging.created(POD)).hasSize(1);
        assertThat(lagging.phase()).isEqualTo(VmiPhase.SCHEDULING);
        assertThat(Rig.brief(lagging.vmi().status().conditions(), "Synchronized"))
                .isEqualTo("absent");
    }

    @Test
    void aRunningGuestWhosePodHasAGeneratedNameIsTakenOverWithoutAWrite() {
        rig.playNode();
        rig.create(VMI, vmi("guest", "{}"));
        Rig successor = new Rig();
        successor.cluster.put(VMI, rig.vmi());
        successor.cluster.load(rig.cluster
                .get(POD.raw(), podKey())
                .edit("metadata", metadata -> metadata.with("name", "virt-launcher-guest-x7k2p"))
                .toString());

        successor.start().cluster.advance(Duration.ofHours(1));

        assertThat(successor.writes()).isEmpty();
        assertThat(successor.phase()).isEqualTo(VmiPhase.RUNNING);
        assertThat(successor.pod().name()).isEqualTo("virt-launcher-guest-x7k2p");
    }

    @Test
    void aPausedGuestClosesItsPodsGate() {
        rig.playNode();
        rig.create(VMI, vmi("guest", "{}"));
        List<VirtCondition> unpaused = rig.vmi().status().conditions();

        rig.edit(
                VMI,
                GUEST,
                vmi -> vmi.editStatus(status -> status.withConditions(
                        Conditions.put(unpaused, VirtCondition.of("Paused", true, "PausedByUser", "")))));
        assertThat(rig.pod().condition(VirtConditions.UNPAUSED).orElseThrow().reason())
                .isEqualTo("Paused");
        assertThat(condition("Ready")).isEqualTo("False ReadinessGatesNotReady");

        rig.edit(
                VMI,
                GUEST,
                vmi -> vmi.editStatus(
                        status -> status.withConditions(Conditions.remove(status.conditions(), "Paused"))));
        assertThat(condition("Ready")).isEqualTo("True");
    }

    @Test
    void aGuestStaysReadyWhileTheKubeletHasNotSeenItsGateOpen() {
        rig.create(VMI, vmi("guest", "{}"));
        schedule();
        rig.patch(VMI, GUEST, "status: {phase: Running}");
        rig.edit(POD, podKey(), StandInKubelet::running);
        assertThat(condition("Ready")).isEqualTo("True");

        rig.patch(POD, podKey(), """
                status: {conditions: [{type: Ready, status: 'False', reason: ReadinessGatesNotReady,
                  message: 'readiness gate "kubevirt.io/virtual-machine-unpaused" does not exist'}]}""");
        assertThat(condition("Ready")).isEqualTo("True");

        rig.patch(POD, podKey(), """
                status: {conditions: [{type: Ready, status: 'False', reason: ReadinessGatesNotReady,
                  message: 'readiness gate "example.com/balancer" does not exist'}]}""");
        assertThat(condition("Ready")).isEqualTo("False ReadinessGatesNotReady");
    }

    @Test
    void anUnschedulablePodAndAFailedPullShowUntilTheyPass() {
        rig.create(VMI, vmi("guest", "{}"));
        rig.patch(
                POD,
                podKey(),
                "status: {conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: no room}]}");
        assertThat(Rig.message(rig.vmi().status().conditions(), "PodScheduled")).isEqualTo("no room");

        rig.patch(
                POD,
                podKey(),
                "status: {conditions: [], initContainerStatuses: [{name: disk, state: {waiting: {reason: ErrImagePull, message: no such image}}}]}");
        assertThat(condition("PodScheduled")).isEqualTo("absent");
        assertThat(condition("Synchronized")).isEqualTo("False ErrImagePull");

        schedule();
        assertThat(condition("Synchronized")).isEqualTo("absent");
    }

    @Test
    void dedicatedCpusNeedAGuaranteedPod() {
        rig.create(VMI, vmi("guest", "spec: {domain: {cpu: {cores: 2, dedicatedCpuPlacement: true}}}"));
        schedule();

        assertThat(rig.phase()).isEqualTo(VmiPhase.SCHEDULING);
        assertThat(condition("Synchronized")).isEqualTo("False FailedGuaranteeResources");
    }

    @Test
    void aPodThatFailsBeforeTheHandOverFailsItsVmiAndIsKept() {
        rig.create(VMI, vmi("guest", "{}"));
        rig.patch(POD, podKey(), "status: {phase: Failed}");

        assertThat(rig.phase()).isEqualTo(VmiPhase.FAILED);
        assertThat(rig.pods()).hasSize(1);
    }

    @Test
    void afterTheHandOverAnEndedPodIsLeftToVirtHandlerButALostOneIsNot() {
        rig.cluster.put(Kinds.NODE.raw(), Guests.node("node1"));
        rig.create(VMI, vmi("guest", "{}"));
        schedule();
        rig.patch(POD, podKey(), "status: {phase: Succeeded}");
        assertThat(rig.phase()).isEqualTo(VmiPhase.SCHEDULED);
        assertThat(condition("Ready")).isEqualTo("False PodTerminating");

        rig.delete(POD, podKey());
        assertThat(rig.phase()).isEqualTo(VmiPhase.FAILED);
        assertThat(rig.created(POD)).hasSize(1);
    }

    @Test
    void aPodThatLosesItsLabelGetsItBackAndIsNotTakenForLost() {
        rig.playNode();
        rig.create(VMI, vmi("guest", "{}"));
        rig.patch(POD, podKey(), "metadata: {labels: {kubevirt.io: null}}");
        assertThat(rig.phase()).isEqualTo(VmiPhase.RUNNING);
        assertThat(rig.pod().metadata().label(VirtLabels.APP)).contains(VirtLabels.LAUNCHER);
    }

    @Test
    void aScheduledVmiIsDeletedThoughNoVirtHandlerAnswers() {
        rig.playKubelet();
        rig.create(VMI, vmi("guest", "spec: {fieldOfTomorrow: 1}"));
        VmiSpec spec = rig.vmi().spec();
        assertThat(rig.phase()).isEqualTo(VmiPhase.SCHEDULED);

        rig.delete(VMI, GUEST);

        List<VirtualMachineInstance> states = rig.writes().stream()
                .flatMap(write -> write.after(VMI).stream())
                .toList();
        assertThat(states)
                .allMatch(state -> state.spec().equals(spec))
                .anyMatch(state -> state.status().phase() == VmiPhase.FAILED);
        assertThat(rig.vmis()).isEmpty();
        assertThat(rig.pods()).isEmpty();
    }

    @Test
    void aVmiOutlastsItsPod() {
        rig.create(VMI, vmi("guest", "{}"));
        schedule();
        rig.delete(VMI, GUEST);
        rig.end(GUEST, VmiPhase.SUCCEEDED);
        assertThat(rig.pod().metadata().isDeleting()).isTrue();
        assertThat(rig.vmis()).hasSize(1);

        rig.patch(POD, podKey(), "status: {phase: Succeeded}");
        assertThat(rig.pods()).isEmpty();
        assertThat(rig.vmis()).isEmpty();
    }

    @Test
    void aPodWhoseVmiVanishedIsDeletedWithoutAGarbageCollector() {
        rig.cluster.delayGarbageCollection(Duration.ofDays(1));
        rig.create(VMI, vmi("guest", "{}"));
        rig.cluster.client().patch(VMI, GUEST, Patch.merge(yaml("metadata: {finalizers: null}")));
        rig.delete(VMI, GUEST);

        assertThat(rig.pods()).isEmpty();
    }

    @Test
    void oldAndOrphanedFinalizersAreDropped() {
        rig.create(
                VMI,
                vmi(
                        "guest",
                        "metadata: {finalizers: [foregroundDeleteVirtualMachine, %s]}".formatted(VirtFinalizers.VM)));
        rig.delete(VMI, GUEST);

        assertThat(rig.vmis()).isEmpty();
    }

    @Test
    void aPodThatPodSecurityRefusesNamesTheRemedy() {
        rig.cluster.admit(Pod.KIND, review -> {
            throw review.failure(403, "violates PodSecurity \"restricted:latest\"");
        });
        rig.create(VMI, vmi("guest", "{}"));

        assertThat(Rig.message(rig.vmi().status().conditions(), "Synchronized"))
                .contains("needs a privileged namespace", "restricted:latest");
    }

    @Test
    void aMalformedHookAnnotationIsReportedAndHoldsUpNobody() {
        rig.playNode();
        rig.create(VMI, vmi("guest", "metadata: {annotations: {hooks.kubevirt.io/hookSidecars: not json}}"));
        rig.create(VMI, vmi("other", "{}"));

        assertThat(condition("Synchronized")).isEqualTo("False FailedCreate");
        assertThat(Rig.message(rig.vmi().status().conditions(), "Synchronized")).contains("hookSidecars");
        assertThat(rig.eventReasons()).contains("FailedCreate");
        assertThat(rig.cluster.get(VMI, key("other")).status().phase()).isEqualTo(VmiPhase.RUNNING);
        rig.cluster.clearLog();
        rig.cluster.advance(Duration.ofMinutes(10));
        assertThat(rig.writes()).isEmpty();

        rig.delete(VMI, GUEST);
        assertThat(rig.vmis()).hasSize(1);
    }

    @Test
    void aRefusedPodIsReportedOnceHoweverTheRefusalIsWordedAndTriedAgain() {
        AtomicInteger attempts = new AtomicInteger();
        Cancellable quota = rig.cluster.admit(POD, review -> {
            throw review.forbidden("exceeded quota, request " + attempts.incrementAndGet());
        });
        rig.create(VMI, vmi("guest", "{}"));
        assertThat(Rig.message(rig.vmi().status().conditions(), "Synchronized")).contains("exceeded quota");
        assertThat(rig.writes()).hasSize(1);

        quota.cancel();
        rig.cluster.advance(Duration.ofMinutes(1));
        assertThat(rig.phase()).isEqualTo(VmiPhase.SCHEDULING);
    }

    @Test
    void anUnsupportedFieldIsNamedAndGetsNoPod() {
        rig.create(VMI, vmi("guest", "spec: " + Guests.REFUSED));

        assertThat(rig.pods()).isEmpty();
        assertThat(rig.phase()).isEqualTo(VmiPhase.PENDING);
        assertThat(Rig.message(rig.vmi().status().conditions(), "Synchronized"))
                .contains("disks[0].changedBlockTracking");
        assertThat(rig.eventReasons()).containsExactly("Unsupported");
    }

    @Test
    void aFieldThatIsRefusedLateLeavesTheGuestRunning() {
        rig.playNode();
        rig.create(VMI, vmi("guest", "{}"));
        rig.patch(VMI, GUEST, "spec: " + Guests.REFUSED);

        assertThat(Rig.message(rig.vmi().status().conditions(), "Unsupported"))
                .contains("disks[0].changedBlockTracking");
        assertThat(rig.eventReasons()).contains("Unsupported");
        assertThat(condition("Ready")).isEqualTo("True");
    }

    @Test
    void noPodIsMadeWhileANamesakesMigrationIsUnderWay() {
        // Otherwise the migration controller would end it at once.
        rig.cluster.onRequest(request -> {
            if (request.type().equals(VmiMigration.KIND.resource())
                    && request.verb().isWrite()) {
                throw new UnknownOutcomeException(request, "timed out", null);
            }
        });
        rig.load(
                "{apiVersion: kubevirt.io/v1, kind: VirtualMachineInstanceMigration, metadata: {name: move}, spec: {vmiName: guest}, status: {phase: Running}}");
        rig.create(VMI, vmi("guest", "{}"));
        assertThat(rig.pods()).isEmpty();

        rig.patch(VmiMigration.KIND, key("move"), "status: {phase: Failed}");
        assertThat(rig.pods()).hasSize(1);
    }

    @Test
    void chosenLabelsAndAnEvictionFollowToThePod() {
        rig.playNode();
        rig.create(VMI, vmi("guest", "metadata: {labels: {team: a, cost/centre: b, other: c}}"));
        rig.patch(
                VMI,
                GUEST,
                "{metadata: {labels: {team: x, cost/centre: null, cost/unit: z, other: null}}, status: {evacuationNodeName: node1}}");

        assertThat(rig.pod().metadata().labels())
                .containsAllEntriesOf(Map.of("team", "x", "cost/unit", "z", "other", "c"))
                .doesNotContainKey("cost/centre");
        assertThat(rig.pod().metadata().annotation(VirtAnnotations.DESCHEDULER_EVICTION_IN_PROGRESS))
                .contains("true");
        assertThat(condition("EvictionRequested")).isEqualTo("True EvictionRequested");

        rig.patch(VMI, GUEST, "status: {evacuationNodeName: null}");
        assertThat(rig.pod().metadata().annotation(VirtAnnotations.DESCHEDULER_EVICTION_IN_PROGRESS))
                .isEmpty();
        assertThat(condition("EvictionRequested")).isEqualTo("absent");
    }

    @Test
    void backupHooksFollowTheVmisAnnotation() {
        rig.playNode();
        rig.create(VMI, vmi("guest", "{}"));
        Map<String, String> withHooks = rig.pod().metadata().annotations();

        rig.patch(VMI, GUEST, "metadata: {annotations: {kubevirt.io/skip-backup-hooks: 'true'}}");
        assertThat(rig.pod().metadata().annotations().keySet()).noneMatch(key -> key.contains("velero"));
        rig.patch(VMI, GUEST, "metadata: {annotations: {kubevirt.io/skip-backup-hooks: null}}");
        assertThat(rig.pod().metadata().annotations())
                .isEqualTo(withHooks)
                .containsKey("pre.hook.backup.velero.io/command");
    }

    @Test
    void aLauncherOfAnotherImageIsMarkedOutdated() {
        rig.playNode();
        rig.create(VMI, vmi("guest", "{}"));
        rig.cluster
                .client()
                .patch(
                        POD,
                        podKey(),
                        Patch.json(List.of(
                                JsonPatch.replace(List.of("spec", "containers", "0", "image"), Json.of("older")))));
        rig.cluster.runUntilQuiet();

        assertThat(rig.vmi().status().launcherImage()).isEqualTo("older");
        assertThat(rig.vmi().metadata().labels()).containsKey(VirtLabels.OUTDATED_LAUNCHER_IMAGE);
        assertThat(rig.pod().metadata().labels()).containsKey(VirtLabels.OUTDATED_LAUNCHER_IMAGE);
    }

    @Test
    void interfacesThatVirtHandlerReordersCauseNoWrite() {
        rig.playNode();
        rig.create(VMI, vmi("guest", """
                spec:
                  networks: [{name: default, pod: {}}, {name: blue, multus: {networkName: blue}}]
                  domain: {devices: {interfaces: [{name: default, masquerade: {}}, {name: blue, bridge: {}}]}}
                """));
        rig.patch(POD, podKey(), """
                metadata: {annotations: {k8s.v1.cni.cncf.io/network-status: '[{"interface":"eth0","default":true},{"interface":"pod16477688c0e"}]'}}
                """);
        assertThat(rig.vmi().status().json().array("interfaces").get(1))
                .isEqualTo(yaml("{name: blue, podInterfaceName: pod16477688c0e, infoSource: 'domain, multus-status'}"));
        rig.cluster.clearLog();

        rig.patch(VMI, GUEST, """
                status:
                  interfaces:
                  - {interfaceName: docker0}
                  - {name: blue, podInterfaceName: pod16477688c0e, infoSource: "domain, multus-status"}
                  - {name: default, podInterfaceName: eth0, infoSource: domain}
                """);
        assertThat(rig.writes()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"{imagePullPolicy: Sometimes}", "{developerConfiguration: {memoryOvercommit: lots}}"})
    void noPodIsMadeUntilAGoodConfigurationHasBeenRead(String configuration) {
        Rig restarted = new Rig();
        restarted.load("""
                {apiVersion: kubevirt.io/v1, kind: KubeVirt, metadata: {name: kubevirt, namespace: kubevirt},
                 spec: {configuration: %s}, status: {phase: Deployed}}""".formatted(configuration));
        restarted.start().create(VMI, vmi("guest", "{}"));
        assertThat(restarted.pods()).isEmpty();
        assertThat(Rig.brief(restarted.vmi().status().conditions(), "Synchronized"))
                .isEqualTo("False InvalidConfiguration");
        assertThat(restarted.eventReasons()).containsExactly("InvalidConfiguration");

        restarted.patch(KubeVirt.KIND, ObjectKey.of("kubevirt", "kubevirt"), "spec: {configuration: null}");
        assertThat(restarted.pods()).hasSize(1);
    }

    @Test
    void theConfigurationHoldsWhileAnUninstallIsBlocked() {
        Rig restarted = new Rig();
        restarted.load("""
                {apiVersion: kubevirt.io/v1, kind: KubeVirt, metadata: {name: kubevirt, namespace: kubevirt, finalizers: [test/hold]},
                 spec: {configuration: {defaultRuntimeClass: confined}}, status: {phase: Deleting}}""");
        restarted.delete(KubeVirt.KIND, ObjectKey.of("kubevirt", "kubevirt"));
        restarted.start().create(VMI, vmi("guest", "{}"));

        assertThat(restarted.pod().json().object("spec").string("runtimeClassName"))
                .isEqualTo("confined");
    }

    @Test
    void everyContainerHasTheClustersPullPolicy() {
        rig.load("""
                {apiVersion: kubevirt.io/v1, kind: KubeVirt, metadata: {name: kubevirt, namespace: kubevirt},
                 spec: {configuration: {imagePullPolicy: Never}}, status: {phase: Deployed}}""");
        rig.create(VMI, vmi("guest", """
                metadata: {annotations: {hooks.kubevirt.io/hookSidecars: '[{"image": "hook"}]'}}
                spec:
                  domain: {devices: {filesystems: [{name: files, virtiofs: {}}]}}
                  volumes: [{name: root, containerDisk: {image: guest}}, {name: files, configMap: {name: files}}]"""));

        JsonObject spec = rig.pod().json().object("spec");
        assertThat(Stream.of("containers", "initContainers").flatMap(list -> spec.array(list).objects().stream()))
                .hasSizeGreaterThanOrEqualTo(5)
                .allMatch(container -> container.string("imagePullPolicy").equals("Never"));
    }

    @Test
    void aStatusThatVirtApiUndoesStopsTheManagerWithTheReason() {
        Rig other = new Rig();
        other.cluster.admit(
                VMI,
                review ->
                        review.isCreation() ? review.object() : review.object().without("status"));
        Manager manager = Manager.builder(other.cluster.connect("other"))
                .scheduler(other.cluster.scheduler())
                .build();
        Rig.controllers(manager);
        manager.start();
        other.cluster.client().create(VMI, vmi("guest", "{}"));
        other.cluster.advance(Duration.ofSeconds(5));

        assertThat(manager.stopped()).isCompletedExceptionally();
        assertThatThrownBy(manager.stopped()::join).hasMessageContaining("service account kubevirt-controller");
    }
}
