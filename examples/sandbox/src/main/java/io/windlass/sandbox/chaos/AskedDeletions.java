package io.windlass.sandbox.chaos;

import static io.windlass.sandbox.chaos.Invariant.breachIf;

import io.windlass.kubevirt.cdi.CdiAnnotations;
import io.windlass.kubevirt.cdi.CdiLabels;
import io.windlass.kubevirt.core.VirtLabels;
import io.windlass.kubevirt.snapshot.SnapshotMarks;
import io.windlass.resource.ObjectKey;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** Nothing is deleted unless a user asked for that, its owner is going, or its work is done. */
final class AskedDeletions implements Invariant {
    private final Set<String> asked = new HashSet<>();

    /** Call it before the request is sent. */
    void expect(String uid) {
        asked.add(uid);
    }

    @Override
    public Optional<String> breach(Change change, Cluster cluster) {
        Stored object = change.object();
        if (!change.beginsDeletion() || asked.remove(object.uid())) {
            return Optional.empty();
        }
        boolean followsOwner = !object.controller().isEmpty() && cluster.isGoingOrGone(object.controller());
        return breachIf(!followsOwner && !isSpent(object, cluster), "is deleted, and nobody asked for that");
    }

    private static boolean isSpent(Stored object, Cluster cluster) {
        return switch (object.sort()) {
            case VM, VMI -> isSurplus(object, cluster);
            case POD -> object.hasEnded() || isIdle(object, cluster);
            case MIGRATION ->
                object.hasEnded()
                        || cluster.vmiOf(object).map(Stored::isDeleting).orElse(true);
            case PVC, SNAPSHOT ->
                !object.label(CdiLabels.OWNED_BY_UID).isEmpty()
                        || (object.key().name().equals("prime-" + object.controller())
                                && isFilled(object.controller(), cluster));
            case VOLUME ->
                cluster.isGoingOrGone(object.spec().object("claimRef").string("uid"));
            case REVISION -> !object.controller().isEmpty();
            case SERVICE -> isFilled(object.controller(), cluster);
            case DISK -> isReplaced(object, cluster);
            case RESTORE ->
                cluster.withUid(object.controller()).filter(Stored::hasEnded).isPresent();
            case VM_CLONE ->
                object.hasEnded()
                        && cluster.get(
                                        Sort.VM,
                                        object.key().sibling(object.status().string("targetName")))
                                .isEmpty();
            case INSTALLATION, POOL, VM_SNAPSHOT, SET, SECRET, DEPLOYMENT, DAEMON_SET, DEFINITION -> false;
        };
    }

    /** A restore may delete a VM's DataVolume only once the VM has another in its place. */
    private static boolean isReplaced(Stored disk, Cluster cluster) {
        return cluster.withUid(disk.controller())
                .filter(vm -> !vm.annotation(SnapshotMarks.LAST_RESTORE).isEmpty())
                .map(vm -> vm.spec().array("dataVolumeTemplates").objects().stream()
                        .map(template ->
                                disk.key().sibling(ObjectKey.of(template).name()))
                        .toList())
                .filter(disks -> !disks.contains(disk.key())
                        && disks.stream()
                                .allMatch(key -> cluster.get(Sort.DISK, key)
                                        .filter(Stored::hasEnded)
                                        .isPresent()))
                .isPresent();
    }

    private static boolean isSurplus(Stored member, Cluster cluster) {
        long left = cluster.controlledBy(member.controller(), member.sort())
                .filter(other -> !other.isDeleting())
                .count();
        return cluster.withUid(member.controller())
                .filter(owner -> left >= WantedVmis.wantedBy(owner))
                .isPresent();
    }

    private static boolean isIdle(Stored pod, Cluster cluster) {
        if (pod.label(VirtLabels.APP).equals("hotplug-disk")) {
            return !holdsPluggedDisk(pod, cluster);
        }
        if (!pod.isLauncher()) {
            String pvc = FilledOnce.claimOf(pod);
            return FilledOnce.isHelper(pod)
                    && (isFilled(pvc, cluster) || startsOver(pvc, cluster) || FilledOnce.hasAskedForScratch(pod));
        }
        // A target pod keeps its label after the guest has moved in, and long after the migration has gone.
        String migration = pod.label(VirtLabels.MIGRATION_JOB_UID);
        boolean holdsGuest = cluster.withUid(pod.controller())
                .filter(vmi -> vmi.status().string("nodeName").equals(pod.spec().string("nodeName")))
                .isPresent();
        return !migration.isEmpty() && !holdsGuest && cluster.isGoingOrGone(migration);
    }

    /** A restart of the API server loses the history of the source's pods, so a copy that was under way is void. */
    private static boolean startsOver(String pvc, Cluster cluster) {
        return cluster.withUid(pvc)
                .flatMap(found -> cluster.withUid(found.annotation(CdiAnnotations.TORN_COPY)))
                .isPresent();
    }

    private static boolean holdsPluggedDisk(Stored attachment, Cluster cluster) {
        return cluster
                .withUid(attachment.controller())
                .flatMap(launcher -> cluster.withUid(launcher.controller()))
                .filter(vmi -> !vmi.isDeleting())
                .stream()
                .flatMap(vmi -> vmi.status().array("volumeStatus").objects().stream())
                .anyMatch(volume ->
                        volume.object("hotplugVolume").string("attachPodUID").equals(attachment.uid())
                                && volume.string("phase").matches("MountedToPod|Ready"));
    }

    private static boolean isFilled(String claim, Cluster cluster) {
        return cluster.withUid(claim)
                .filter(found -> found.annotation(CdiAnnotations.POD_PHASE).equals("Succeeded"))
                .isPresent();
    }
}
