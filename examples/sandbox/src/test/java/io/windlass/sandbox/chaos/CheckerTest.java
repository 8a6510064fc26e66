package io.windlass.sandbox.chaos;

import static io.windlass.sandbox.chaos.Sort.DISK;
import static io.windlass.sandbox.chaos.Sort.MIGRATION;
import static io.windlass.sandbox.chaos.Sort.POD;
import static io.windlass.sandbox.chaos.Sort.PVC;
import static io.windlass.sandbox.chaos.Sort.SET;
import static io.windlass.sandbox.chaos.Sort.VM;
import static io.windlass.sandbox.chaos.Sort.VOLUME;
import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.json.JsonObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each history is sound up to its last step, and that step must be reported. */
class CheckerTest {
    private final History history = new History();

    private void breaks(Runnable step, String violation) {
        assertThat(history.violations).isEmpty();
        step.run();
        assertThat(history.violations).anyMatch(reported -> reported.contains(violation));
    }

    /** Makes the VM NAME, its VMI NAME#1 and its pod NAME-pod. */
    private void guest(String name, String node) {
        history.create(VM, name, "", "spec: {runStrategy: Always}");
        history.create(Sort.VMI, name + "#1", name, "status: {phase: Running, nodeName: " + node + "}");
        launcher(name + "-pod", name + "#1", "", node);
    }

    private void launcher(String id, String vmi, String migration, String node) {
        history.create(POD, id, vmi, """
                metadata: {labels: {kubevirt.io: virt-launcher, kubevirt.io/migrationJobUID: "%s"},
                           annotations: {kubevirt.io/domain: %s}},
                spec: {nodeName: %s}""".formatted(migration, vmi.split("#")[0], node));
    }

    /** Makes the migration and its pod ID-pod. */
    private void migrate(String id, String guest) {
        history.create(MIGRATION, id, "", "spec: {vmiName: " + guest + "}");
        launcher(id + "-pod", guest + "#1", id, "target");
    }

    /** Makes the DataVolume NAME, its PVC NAME#PVC and its volume NAME-pv. */
    private void disk(String name, String source, String cloneType) {
        history.create(DISK, name, "", "spec: {source: " + source + "}");
        history.create(VOLUME, name + "-pv", "", "spec: {claimRef: {uid: '" + name + "#claim'}}");
        history.create(PVC, name + "#claim", name, """
                metadata: {annotations: {cdi.kubevirt.io/cloneType: "%s"}},
                spec: {volumeName: %s-pv}, status: {phase: Bound}""".formatted(cloneType, name));
    }

    private void importing() {
        disk("d", "{http: {url: u}}", "");
        importer("importer");
    }

    private void importer(String id) {
        history.create(POD, id, "d#claim", "metadata: {labels: {cdi.kubevirt.io: importer}}");
    }

    private void write(String disk, String content) {
        history.set(
                disk + "-pv",
                "metadata: {name: %1$s-pv, uid: %1$s-pv, annotations: {%2$s: %3$s}}"
                        .formatted(disk, FilledOnce.CONTENT, content));
    }

    private void imported() {
        importing();
        write("d", "u");
        history.phase("importer", "Succeeded");
        history.phase("d", "Succeeded");
        history.remove("importer");
    }

    @Test
    void aSecondLauncherEvenAfterTheFirstHasEnded() {
        guest("a", "n1");
        history.phase("a-pod", "Failed");
        breaks(() -> launcher("again", "a#1", "", "n1"), "Pod chaos/again is a second pod for one VMI");
    }

    @Test
    void aVmTooManyInAPool() {
        history.create(Sort.POOL, "p", "", "spec: {replicas: 1}");
        history.create(VM, "p-0", "p", "spec: {runStrategy: Always}");
        breaks(() -> history.create(VM, "p-1", "p", "spec: {runStrategy: Always}"), "is VM 2 of");
    }

    @Test
    void aPoolsVmThatIsStillWanted() {
        history.create(Sort.POOL, "p", "", "spec: {replicas: 2}");
        history.create(VM, "p-0", "p", "spec: {}");
        history.create(VM, "p-1", "p", "spec: {}");
        history.set("p", "spec: {replicas: 1}");
        history.terminate("p-1");
        breaks(() -> history.terminate("p-0"), "nobody asked");
    }

    @Test
    void theAttachmentPodOfAMountedDisk() {
        guest("a", "n1");
        history.create(POD, "spare", "a-pod", "metadata: {labels: {kubevirt.io: hotplug-disk}}");
        history.create(POD, "used", "a-pod", "metadata: {labels: {kubevirt.io: hotplug-disk}}");
        history.set(
                "a#1", "status: {phase: Running, volumeStatus: [{phase: Ready, hotplugVolume: {attachPodUID: used}}]}");
        history.terminate("spare");
        breaks(() -> history.terminate("used"), "nobody asked");
    }

    @Test
    void aCopyThatWasVoidedAndStillCounts() {
        disk("d", "{http: {url: u}}", "");
        history.create(POD, "server", "d#claim", "metadata: {labels: {cdi.kubevirt.io: cdi-upload-server}}");
        history.set(
                "d#claim",
                "metadata: {name: d, namespace: chaos, uid: 'd#claim', annotations: {windlass.io/torn-copy: server}}");
        history.terminate("server");
        write("d", "u");
        history.phase("server", "Succeeded");
        breaks(() -> history.phase("d", "Succeeded"), "before its helper has finished");
    }

    @Test
    void anUploadThatHoldsAnotherImage() {
        disk("d", "{upload: {}}", "");
        history.create(POD, "server", "d#claim", "metadata: {labels: {cdi.kubevirt.io: cdi-upload-server}}");
        write("d", "other");
        history.phase("server", "Succeeded");
        breaks(() -> history.phase("d", "Succeeded"), "in place of \"sha256:");
    }

    @Test
    void aSecondTargetPod() {
        guest("a", "n1");
        migrate("m", "a");
        breaks(() -> launcher("again", "a#1", "m", "n3"), "a second pod for one migration");
    }

    @Test
    void aTargetPodAfterItsMigration() {
        guest("a", "n1");
        history.create(MIGRATION, "m", "", "status: {phase: Failed}");
        breaks(() -> launcher("late", "a#1", "m", "n2"), "a migration that is over");
    }

    @Test
    void aThirdLivePod() {
        guest("a", "n1");
        migrate("first", "a");
        history.phase("first", "Succeeded");
        breaks(() -> migrate("second", "a"), "its guest still has");
    }

    @Test
    void aVmsNextGuestBesideItsLastOnesTerminatingPod() {
        guest("a", "n1");
        history.askToDelete("a#1");
        history.remove("a#1");
        history.terminate("a-pod");
        history.create(Sort.VMI, "a#2", "a", "");
        breaks(() -> launcher("next", "a#2", "", "n2"), "its guest still has [Pod chaos/a-pod]");
    }

    @Test
    void aSecondInstanceOfAMachine() {
        guest("a", "n1");
        breaks(() -> history.create(Sort.VMI, "other", "a", ""), "VMI 2 of VirtualMachine chaos/a");
    }

    @Test
    void anInstanceOfAHaltedMachine() {
        history.create(VM, "a", "", "spec: {runStrategy: Halted}");
        breaks(() -> history.create(Sort.VMI, "a#1", "a", ""), "which asks for 0");
    }

    @Test
    void anInstanceOfADeletedMachine() {
        breaks(() -> history.create(Sort.VMI, "a#1", "gone", ""), "an owner that was deleted");
    }

    @Test
    void aReplicaTooMany() {
        history.create(SET, "s", "", "spec: {replicas: 1}");
        history.create(Sort.VMI, "s1", "s", "");
        history.askToDelete("s1");
        history.terminate("s1");
        history.create(Sort.VMI, "s2", "s", "");
        breaks(() -> history.create(Sort.VMI, "s3", "s", ""), "which asks for 1");
    }

    @Test
    void aReplicaTooFew() {
        history.create(SET, "s", "", "spec: {replicas: 2}");
        history.create(Sort.VMI, "s1", "s", "");
        history.create(Sort.VMI, "s2", "s", "");
        history.set("s", "spec: {replicas: 1}");
        history.terminate("s1");
        breaks(() -> history.terminate("s2"), "s2 is deleted, and nobody asked");
    }

    @Test
    void aGuestThatFails() {
        guest("a", "n1");
        breaks(() -> history.phase("a#1", "Failed"), "is Failed, and nobody stopped it");
    }

    @Test
    void aMigrationTooManyInTheCluster() {
        for (String name : new String[] {"a", "b", "c", "d"}) {
            guest(name, "node-" + name);
        }
        migrate("ma", "a");
        migrate("mb", "b");
        history.phase("ma", "Succeeded");
        migrate("mc", "c");
        breaks(() -> migrate("md", "d"), "3 migrations in the cluster");
    }

    @Test
    void aMigrationTooManyFromANode() {
        guest("a", "n1");
        guest("b", "n1");
        migrate("ma", "a");
        breaks(() -> migrate("mb", "b"), "2 migrations from n1");
    }

    @Test
    void aSecondClaim() {
        importing();
        breaks(() -> history.create(PVC, "other", "d", ""), "a second PVC");
    }

    @Test
    void aSecondHelper() {
        importing();
        breaks(() -> importer("twin"), "its PVC still has [Pod chaos/importer]");
    }

    @Test
    void aHelperOnAFilledClaim() {
        imported();
        breaks(() -> importer("again"), "already filled");
    }

    @Test
    void successWhileTheHelperRuns() {
        importing();
        write("d", "u");
        breaks(() -> history.phase("d", "Succeeded"), "before its helper has finished");
    }

    @Test
    void successOfAHelperThatOnlyAskedForScratchSpace() {
        importing();
        write("d", "u");
        history.set("importer", """
                status: {phase: Succeeded,
                         containerStatuses: [{state: {terminated: {message: '{"scratchSpaceRequired":true}'}}}]}""");
        history.remove("importer");
        importer("second attempt");
        breaks(() -> history.phase("d", "Succeeded"), "before its helper has finished");
    }

    @Test
    void aRunningImporterMayGoOnlyOnceItHasAskedForScratchSpace() {
        importing();
        history.set("importer", """
                status: {phase: Running,
                         containerStatuses: [{state: {terminated: {message: '{"scratchSpaceRequired":true}'}}}]}""");
        history.remove("importer");
        importer("second attempt");
        history.phase("second attempt", "Running");
        breaks(() -> history.terminate("second attempt"), "nobody asked");
    }

    @Test
    void successWithoutAClaim() {
        history.create(DISK, "d", "", "");
        breaks(() -> history.phase("d", "Succeeded"), "without a bound PVC");
    }

    @Test
    void aCloneOfTheWrongData() {
        imported();
        disk("good", "{pvc: {name: d}}", "snapshot");
        write("good", "u");
        history.phase("good", "Succeeded");
        disk("bad", "{pvc: {name: d}}", "snapshot");
        write("bad", "other");
        breaks(() -> history.phase("bad", "Succeeded"), "the data of \"other\" in place of \"u\"");
    }

    @Test
    void aSuccessThatIsTakenBack() {
        imported();
        breaks(() -> history.phase("d", "ImportInProgress"), "has left its final phase");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "a#1", "a-pod", "m", "m-pod", "d", "d#claim", "d-pv", "importer", "virt-api"})
    void aDeletionThatNobodyAskedFor(String id) {
        guest("a", "n1");
        migrate("m", "a");
        importing();
        history.create(Sort.DEPLOYMENT, "virt-api", "", "");
        breaks(() -> history.remove(id), "is deleted, and nobody asked for that");
    }

    @Test
    void theDeletionOfAPodThatAGuestHasMovedTo() {
        guest("a", "n1");
        migrate("m", "a");
        history.set("a#1", "status: {phase: Running, nodeName: target}");
        history.phase("m", "Succeeded");
        history.phase("a-pod", "Succeeded");
        history.remove("a-pod");
        history.remove("m");
        breaks(() -> history.terminate("m-pod"), "nobody asked");
    }

    @Test
    void aRevisionThatWasMissed() {
        history.checker.put(1, "/registry/other", JsonObject.EMPTY);
        history.checker.delete(2, "/registry/other");
        breaks(() -> history.checker.put(4, "/registry/other", JsonObject.EMPTY), "between 2 and 4");
    }

    @Test
    void whatFollowsFromAskedDeletionsIsSoundAndAllElseIsALeftover() {
        guest("a", "n1");
        migrate("m", "a");
        imported();
        for (String id : new String[] {"m", "a", "d"}) {
            history.askToDelete(id);
            history.terminate(id);
        }
        for (String id : new String[] {"m-pod", "m", "a#1", "a-pod", "a", "d", "d#claim"}) {
            history.remove(id);
        }

        assertThat(history.violations).isEmpty();
        assertThat(history.checker.read(Churn::leftovers)).hasToString("[PersistentVolume d-pv]");
    }

    private void restoredDisk() {
        history.create(VOLUME, "d-pv", "", "spec: {claimRef: {uid: 'd#claim'}}");
        history.create(
                PVC,
                "d#claim",
                "",
                "metadata: {annotations: {restore.kubevirt.io/lastRestoreUID: r}}, spec: {volumeName: d-pv}, status: {phase: Bound}");
        history.create(DISK, "d", "", "spec: {source: {http: {url: u}}}");
    }

    @Test
    void anImportOverARestoredDisk() {
        restoredDisk();
        write("d", "u");
        history.phase("d", "Succeeded");
        breaks(() -> importer("again"), "already filled");
    }

    @Test
    void aRestoredDiskWithTheWrongData() {
        restoredDisk();
        write("d", "other");
        breaks(() -> history.phase("d", "Succeeded"), "in place of");
    }

    @Test
    void anOldDiskDeletedBeforeTheRestoredOneIsWhole() {
        restoredDisk();
        history.create(
                VM,
                "vm",
                "",
                "metadata: {annotations: {restore.kubevirt.io/lastRestoreUID: r}}, spec: {dataVolumeTemplates: [{metadata: {name: d}}]}");
        history.create(DISK, "old", "vm", "");
        breaks(() -> history.remove("old"), "nobody asked");
    }
}
