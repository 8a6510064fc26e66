package io.windlass.cdi;

import static io.windlass.cdi.Job.DISK;
import static io.windlass.cdi.Job.SOURCE;
import static io.windlass.cdi.World.GOLDEN;

import io.windlass.cdi.storage.PodUsage;
import io.windlass.client.Client;
import io.windlass.kubevirt.cdi.CdiCondition;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.cdi.DataVolume.Phase;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.testkit.fake.FakeCluster;
import io.windlass.testkit.simulation.Check;
import io.windlass.testkit.simulation.Scenario;
import io.windlass.testkit.simulation.Simulation;
import java.util.List;
import org.junit.jupiter.api.Test;

/** One DataVolume of each kind among other people's PVs, under the library's faults and one upset of its own. */
class SimulationTest {
    @Test
    void aDataVolumeSucceedsOnlyWholeAndLeavesNothingBehind() {
        // A fault can decide whether the PVC ends up on the retained PV, and so whether a VolumeCloneSource rightly
        // stays. The last rule names what may.
        Simulation.of(SimulationTest::describe)
                .ignoring(Check.NO_CHILD_ORPHANED)
                .seeds(50)
                .run();
    }

    private static void describe(Scenario scenario) {
        World world = new World(scenario.cluster()).withSnapshots();
        FakeCluster cluster = world.cluster;
        Job job = scenario.oneOf(Job.ALL);
        String upset = scenario.oneOf(List.of(
                "nothing",
                "delete the DataVolume",
                "delete the PVC",
                "delete the pods",
                "delete the temporary PVCs",
                "replace the DataVolume",
                "write to the source"));
        List<String> freePvs = scenario.oneOf(List.of(List.of(), List.of("free-1"), List.of("free-1", "free-2")));
        // An old disk outlives its PVC only under Retain. Kubernetes releases it again if a PVC takes it and is
        // deleted.
        freePvs.forEach(name -> world.freePv(name, job.targetClass(), "persistentVolumeReclaimPolicy: Retain"));
        if (scenario.oneOf(List.of(false, false, false, false, true))) {
            world.freePv(
                    "retained",
                    job.targetClass(),
                    "claimRef: {namespace: default, name: disk}, persistentVolumeReclaimPolicy: Retain");
        }
        job.prepare(world);
        Runnable create = () -> job.create(world);

        scenario.controllers(world::diskControllers)
                .environment(world::standIns)
                .environment(StandInScheduler::register)
                .step("create: " + job, create);
        for (int wait = scenario.oneOf(List.of(0, 1, 2, 4)); wait > 0; wait--) {
            scenario.step("wait", () -> {});
        }
        scenario.step(upset, () -> upset(upset, cluster));
        if (upset.equals("replace the DataVolume")) {
            scenario.await(
                            "the DataVolume has gone",
                            () -> cluster.list(DataVolume.KIND).isEmpty())
                    .step("create it again", create);
        }
        // A snapshot of a disk in use is as good as that disk after a crash. Only a copy can be torn.
        if (upset.equals("write to the source") && job.name().endsWith("copy")) {
            scenario.step("a writer starts", () -> {
                        world.user("writer", SOURCE.toString(), false);
                        world.storage.userWrites("pv-golden", "half written");
                    })
                    .step("the writer ends", () -> {
                        world.storage.userWrites("pv-golden", GOLDEN);
                        cluster.client().delete(Pod.KIND, SOURCE.sibling("writer"));
                    });
        }

        scenario.always("Succeeded only with a whole disk in this very PVC", () -> job.isWholeIfSucceeded(world))
                // Kubernetes may bind the PVC to a stranger's PV at any time. That PVC is never filled, which the next
                // rule checks.
                .always(
                        "on CSI storage, Bound only with a whole disk",
                        () -> job.isWholeIfBound(world, List.of("free-1", "free-2", "retained")))
                .always(
                        "no user's data is overwritten or deleted",
                        () -> world.storage.damaged().isEmpty())
                .eventually(
                        "no user's data was lost with the last write",
                        () -> world.storage.damaged().isEmpty())
                .eventually(
                        "no free PV stays bound or set aside",
                        () -> freePvs.stream()
                                .map(world::pv)
                                .allMatch(pv -> pv.claimRef().isEmpty() || pv.isReleased()))
                .eventually("no PV leaks", () -> Job.leaksNoPv(world))
                .always(
                        "no delta is copied onto the wrong checkpoint",
                        () -> world.storage.disks.values().stream().noneMatch(disk -> disk.startsWith("corrupt")))
                .everyWrite(
                        "the source is never written to or deleted",
                        write -> !(write.is(Pvc.KIND) && write.key().equals(SOURCE)))
                .everyWrite(
                        "no pod can write to the source",
                        write -> write.after(Pod.KIND)
                                .filter(pod -> !pod.name().equals("writer") && mountsSourceWritable(pod))
                                .isEmpty())
                .eventually(
                        "the DataVolume succeeds, or says why it must not",
                        () -> cluster.list(DataVolume.KIND).stream()
                                .allMatch(volume -> volume.phase() == Phase.SUCCEEDED || isRightlyBlocked(world)))
                .eventually(
                        "no pod, temporary PVC, snapshot, populator source or finalizer is left",
                        () -> hasNoLeftovers(world, job));
    }

    /** A DataVolume that is blocked on the retained PV keeps its one populator source. */
    private static boolean hasNoLeftovers(World world, Job job) {
        boolean blocked = isRightlyBlocked(world);
        String ownSource =
                blocked ? "-source-" + world.volume("disk").metadata().uid() : "none";
        return world.remains().stream()
                .filter(line -> !line.endsWith(ownSource))
                .map(line -> blocked && line.equals("disk with finalizer") ? "disk" : line)
                .toList()
                .equals(job.remains(
                        blocked
                                ? world.cluster.find(Pvc.KIND, DISK).isPresent()
                                : !world.cluster.list(DataVolume.KIND).isEmpty()));
    }

    /**
     * Either its PVC is bound to the retained PV, or the PVC of a finished clone was deleted and its token is void. A
     * create that timed out may still bring that PVC back, which must then get no PV.
     */
    private static boolean isRightlyBlocked(World world) {
        String reason = world.cluster
                .find(DataVolume.KIND, DISK)
                .flatMap(volume -> volume.condition("Running"))
                .map(CdiCondition::reason)
                .orElse("");
        return switch (reason) {
            case "ErrVolumeMayHoldData" -> world.pvc("disk").spec().volumeName().equals("retained");
            case "ErrInvalidCloneToken" ->
                world.phases("disk").contains(Phase.SUCCEEDED)
                        && world.cluster
                                .find(Pvc.KIND, DISK)
                                .filter(Pvc::isBound)
                                .isEmpty();
            default -> false;
        };
    }

    private static void upset(String upset, FakeCluster cluster) {
        Client client = cluster.client();
        switch (upset) {
            case "delete the DataVolume", "replace the DataVolume" -> client.delete(DataVolume.KIND, DISK);
            case "delete the PVC" -> client.delete(Pvc.KIND, DISK);
            case "delete the pods" ->
                cluster.list(Pod.KIND)
                        .forEach(pod -> client.delete(Pod.KIND, pod.metadata().key()));
            case "delete the temporary PVCs" ->
                cluster.list(Pvc.KIND).stream()
                        .map(Pvc::key)
                        .filter(key -> !List.of(DISK, SOURCE).contains(key))
                        .forEach(key -> client.delete(Pvc.KIND, key));

            default -> {}
        }
    }

    private static boolean mountsSourceWritable(Pod pod) {
        return PodUsage.pvcsOf(pod).contains(SOURCE) && pod.mayWriteTo(SOURCE.name());
    }
}
