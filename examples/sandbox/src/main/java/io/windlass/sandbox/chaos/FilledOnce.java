package io.windlass.sandbox.chaos;

import static io.windlass.sandbox.chaos.Invariant.breachIf;

import com.google.common.hash.Hashing;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiAnnotations;
import io.windlass.kubevirt.cdi.CdiLabels;
import io.windlass.kubevirt.snapshot.SnapshotMarks;
import io.windlass.resource.ObjectKey;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A DataVolume gets one PVC, one helper of a sort at a time, and is Succeeded only when it holds the right data. */
final class FilledOnce implements Invariant {
    /** The stand-in's note of where a volume's data came from. */
    static final String CONTENT = "stand-in.windlass.io/content";

    private static final Set<String> WRITERS = Set.of("importer", "cdi-upload-server");

    private final Set<String> disksWithClaim = new HashSet<>();
    private final Set<String> filledClaims = new HashSet<>();

    /** A populator fills the PV under a temporary PVC. */
    private final Set<String> filledPvs = new HashSet<>();

    @Override
    public Optional<String> breach(Change change, Cluster cluster) {
        Stored object = change.object();
        if (change.changesPhase(Sort.POD) && hasFilled(object) && !isVoid(object, cluster)) {
            filledClaims.add(object.controller());
            cluster.withUid(object.controller())
                    .ifPresent(pvc -> filledPvs.add(pvc.spec().string("volumeName")));
        }
        if (object.sort() == Sort.PVC
                && cluster.withUid(object.annotation(CdiAnnotations.TORN_COPY)).isPresent()) {
            filledClaims.remove(object.uid());
            filledPvs.remove(object.spec().string("volumeName"));
        }
        if (change.creates(Sort.PVC)) {
            // The storage fills a restored PVC, so no helper may write to it.
            if (!object.annotation(SnapshotMarks.LAST_RESTORE).isEmpty()) {
                filledClaims.add(object.uid());
            }
            return breachIf(
                    cluster.withUid(object.controller())
                                    .filter(owner -> owner.sort() == Sort.DISK)
                                    .isPresent()
                            && !disksWithClaim.add(object.controller()),
                    "is a second PVC for one DataVolume");
        }
        if (change.creates(Sort.POD) && isHelper(object)) {
            return surplus(object, cluster);
        }
        if (change.changesPhase(Sort.DISK) && !object.isDeleting()) {
            return object.phase().equals("Succeeded")
                    ? unfinished(object, cluster)
                    : breachIf(change.before() != null && change.before().hasEnded(), "has left its final phase");
        }
        return Optional.empty();
    }

    static boolean isHelper(Stored pod) {
        return !pod.label(CdiLabels.COMPONENT).isEmpty();
    }

    /** Returns the UID of the PVC that a helper works for. A clone's sender has no owner, and is named after it. */
    static String claimOf(Stored helper) {
        return helper.controller().isEmpty() ? helper.key().name().replace("-source-pod", "") : helper.controller();
    }

    /** An importer also ends well when it only asks for scratch space. */
    private static boolean hasFilled(Stored pod) {
        return WRITERS.contains(pod.label(CdiLabels.COMPONENT))
                && pod.phase().equals("Succeeded")
                && !hasAskedForScratch(pod);
    }

    /** The kubelet reports the container's end before the pod's phase. */
    static boolean hasAskedForScratch(Stored pod) {
        return pod.status().array("containerStatuses").objects().stream()
                .map(container -> container.object("state", "terminated").string("message"))
                .anyMatch(message -> message.contains("\"scratchSpaceRequired\":true"));
    }

    /** Returns whether the PVC says that this upload server's copy does not count. */
    private static boolean isVoid(Stored server, Cluster cluster) {
        return cluster.withUid(server.controller())
                .filter(pvc -> pvc.annotation(CdiAnnotations.TORN_COPY).equals(server.uid()))
                .isPresent();
    }

    private Optional<String> surplus(Stored helper, Cluster cluster) {
        String component = helper.label(CdiLabels.COMPONENT);
        List<Stored> twins = cluster.all(Sort.POD)
                .filter(pod -> pod.label(CdiLabels.COMPONENT).equals(component) && !pod.hasEnded())
                .filter(pod -> claimOf(pod).equals(claimOf(helper)) && !pod.equals(helper))
                .toList();
        return breachIf(!twins.isEmpty(), "is made while its PVC still has " + twins)
                .or(() -> breachIf(
                        WRITERS.contains(component) && filledClaims.contains(claimOf(helper)),
                        "is made to write to a PVC that is already filled"));
    }

    private Optional<String> unfinished(Stored disk, Cluster cluster) {
        Stored claim = cluster.get(Sort.PVC, disk.key()).orElse(null);
        if (claim == null || !claim.phase().equals("Bound")) {
            return Optional.of("is Succeeded without a bound PVC");
        }
        if (!claim.annotation(CdiAnnotations.CLONE_TYPE).equals("snapshot")
                && !filledClaims.contains(claim.uid())
                && !filledPvs.contains(claim.spec().string("volumeName"))) {
            return Optional.of("is Succeeded before its helper has finished");
        }
        String wanted = wantedBy(disk, cluster);
        String held = contentOf(disk.key(), cluster);
        return breachIf(
                held.isEmpty() || !held.equals(wanted),
                "is Succeeded with the data of \"" + held + "\" in place of \"" + wanted + "\"");
    }

    private static String wantedBy(Stored disk, Cluster cluster) {
        JsonObject source = disk.spec().object("source");
        if (source.has("upload")) {
            return "sha256:" + Hashing.sha256().hashBytes(Disks.imageFor(disk));
        }
        return source.has("pvc")
                ? contentOf(disk.key().sibling(source.object("pvc").string("name")), cluster)
                : source.object("http").string("url");
    }

    private static String contentOf(ObjectKey claim, Cluster cluster) {
        return cluster.get(Sort.PVC, claim)
                .flatMap(found ->
                        cluster.get(Sort.VOLUME, ObjectKey.named(found.spec().string("volumeName"))))
                .map(volume -> volume.annotation(CONTENT))
                .orElse("");
    }
}
