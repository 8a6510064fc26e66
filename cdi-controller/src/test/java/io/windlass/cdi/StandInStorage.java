package io.windlass.cdi;

import static io.windlass.kubevirt.cdi.CdiAnnotations.SELECTED_NODE;

import io.windlass.cdi.cluster.Claim;
import io.windlass.cdi.cluster.PersistentVolume;
import io.windlass.cdi.cluster.Pod;
import io.windlass.cdi.cluster.StorageClass;
import io.windlass.controller.Caches;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.VolumeSnapshot;
import io.windlass.resource.ObjectKey;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** A stand-in for the binder, a provisioner and a snapshotter. A disk's contents are one string. */
final class StandInStorage {
    static final String PROTECTION = "kubernetes.io/pvc-protection";

    /** Contents, by the name of a volume or the UID of a snapshot. */
    final Map<String, String> disks = new ConcurrentHashMap<>();

    volatile boolean paused;

    void register(Manager manager) {
        manager.controller(Claim.KIND)
                .named("stand-in-provisioner")
                .reads(PersistentVolume.KIND)
                .reads(StorageClass.KIND)
                .index(PersistentVolume.BY_CLAIM)
                .reads(Pod.KIND)
                .optional(VolumeSnapshot.KIND)
                .whenDeleting(StandInStorage::release)
                .reconcile(this::provision);
        manager.controller(VolumeSnapshot.KIND)
                .named("stand-in-snapshotter")
                .reads(Claim.KIND)
                .reconcile(this::snapshot);
    }

    String contentsOf(Claim claim) {
        return disks.getOrDefault(claim.spec().volumeName(), "");
    }

    private static Result release(Claim claim, Context<Claim> context) {
        if (isMounted(claim, context)) {
            return StandInKubelet.LATER;
        }
        context.updateMetadata(Claim.KIND, claim, metadata -> metadata.withoutFinalizer(PROTECTION));
        return Result.done();
    }

    private static boolean isMounted(Claim claim, Caches caches) {
        return caches.list(Pod.KIND, claim.key().namespace()).stream()
                .anyMatch(pod -> pod.claims().contains(claim.key()));
    }

    private Result provision(Claim claim, Context<Claim> context) {
        if (claim.isBound() && claim.capacity().compareTo(claim.request()) >= 0) {
            return Result.done();
        }
        if (claim.isBound()) {
            return isMounted(claim, context) ? bind(claim, claim.spec().volumeName(), context) : StandInKubelet.LATER;
        }
        Optional<PersistentVolume> reserved =
                context.byIndex(PersistentVolume.BY_CLAIM, claim.key().toString()).stream()
                        .filter(volume -> volume.belongsTo(claim)
                                || volume.metadata().name().equals(claim.spec().volumeName()))
                        .findFirst();
        if (reserved.isPresent()) {
            return bind(claim, reserved.get().metadata().name(), context);
        }
        Optional<StorageClass> storageClass = StorageClass.named(claim.storageClass(), context);
        Optional<String> contents = initialContents(claim, context);
        if (paused
                || storageClass.isEmpty()
                || claim.namesPopulator()
                || contents.isEmpty()
                || (storageClass.get().waitsForConsumer() && !claim.has(SELECTED_NODE) && !isMounted(claim, context))) {
            return StandInKubelet.LATER;
        }
        disks.putIfAbsent("pv-" + claim.uid(), contents.get());
        context.create(
                PersistentVolume.KIND.raw(),
                World.yaml(
                        """
                metadata: {name: pv-%s}
                spec:
                  accessModes: [ReadWriteOnce]
                  capacity: {storage: "%s"}
                  storageClassName: %s
                  volumeMode: %s
                  csi: {driver: "%s", volumeHandle: h}
                  claimRef: {namespace: "%s", name: "%s", uid: "%s"}""",
                        claim.uid(),
                        claim.request(),
                        claim.storageClass(),
                        claim.spec().isBlock() ? "Block" : "Filesystem",
                        storageClass.get().provisioner().replace('/', '.'),
                        claim.key().namespace(),
                        claim.name(),
                        claim.uid()));
        return bind(claim, "pv-" + claim.uid(), context);
    }

    private Optional<String> initialContents(Claim claim, Caches caches) {
        JsonObject source = claim.spec().json().object("dataSource");
        ObjectKey key = claim.key().sibling(source.string("name"));
        return switch (source.string("kind")) {
            case "VolumeSnapshot" ->
                caches.get(VolumeSnapshot.KIND, key)
                        .map(snapshot -> disks.get(snapshot.metadata().uid()));
            case "PersistentVolumeClaim" -> caches.get(Claim.KIND, key).map(this::contentsOf);
            default -> Optional.of("");
        };
    }

    private static Result bind(Claim claim, String volume, Context<Claim> context) {
        context.update(stored -> new Claim(stored.json().edit("spec", spec -> spec.with("volumeName", volume))));
        context.update(stored -> new Claim(stored.json()
                .with("status", World.yaml("{phase: Bound, capacity: {storage: \"%s\"}}", claim.request()))));
        return Result.done();
    }

    private Result snapshot(VolumeSnapshot snapshot, Context<VolumeSnapshot> context) {
        if (snapshot.isReady()) {
            return Result.done();
        }
        Optional<Claim> source = context.get(
                Claim.KIND, context.key().sibling(snapshot.spec().source().persistentVolumeClaimName()));
        if (paused || source.isEmpty()) {
            return StandInKubelet.LATER;
        }
        disks.putIfAbsent(snapshot.metadata().uid(), contentsOf(source.get()));
        context.setStatus(new VolumeSnapshot.Status(true, source.get().capacity(), "content", null));
        return Result.done();
    }
}
