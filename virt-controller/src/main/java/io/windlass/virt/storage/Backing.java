package io.windlass.virt.storage;

import io.windlass.cache.Index;
import io.windlass.client.Client;
import io.windlass.controller.Caches;
import io.windlass.controller.ControllerBuilder;
import io.windlass.controller.Mapper;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiConfig;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.core.PvcInfo;
import io.windlass.kubevirt.core.PvcUse;
import io.windlass.kubevirt.core.VmiSpec;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.OwnerReference;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** What stands behind one volume that names a PVC or a DataVolume. */
public record Backing(PvcUse use, Optional<Pvc> pvc, Optional<DataVolume> dataVolume) {
    /** What virt-handler is told to leave free of a file system in a cluster without CDI. */
    private static final String OVERHEAD_WITHOUT_CDI = "0.055";
    /** Whether a guest can start on a volume. Later states hold it up more. */
    public enum State {
        READY,
        /** It is filled only once a pod has been scheduled with it. */
        NEEDS_CONSUMER,
        FILLING,
        MISSING
    }

    /** Returns an index of a kind's objects by the keys of the PVCs that they name, for {@link #watch}. */
    public static <T> Index<T> users(Kind<T> kind, String indexName, Function<T, List<String>> pvcNames) {
        return new Index<>(kind, indexName, object -> {
            List<String> names = pvcNames.apply(object);
            if (names.isEmpty()) {
                return List.of();
            }
            ObjectKey key = Metadata.of(object).key();
            return names.stream()
                    .distinct()
                    .map(name -> key.sibling(name).toString())
                    .toList();
        });
    }

    /** Lets a controller call {@link #of}, and wakes each of its objects when a backing of that object's changes. */
    public static <T> void watch(ControllerBuilder<T> controller, Index<T> users) {
        // A DataVolume has its PVC's name.
        Mapper<JsonObject> toUsers = (changed, caches) ->
                caches
                        .byIndex(
                                users,
                                ObjectKey.of(changed).toString(),
                                users.kind().raw())
                        .stream()
                        .map(ObjectKey::of)
                        .toList();
        controller
                .index(users)
                .watches(Pvc.KIND.raw(), toUsers)
                .optional(DataVolume.KIND)
                .watches(DataVolume.KIND.raw(), toUsers);
    }

    /** Returns the backings of the volumes that a spec's launcher pod mounts, in order. */
    public static List<Backing> of(VmiSpec spec, String namespace, Caches caches) {
        return spec.pvcUses().stream()
                .filter(use -> !use.hotplugged())
                .map(use -> of(use, namespace, caches))
                .toList();
    }

    public static Backing of(PvcUse use, String namespace, Caches caches) {
        ObjectKey key = ObjectKey.of(namespace, use.pvcName());
        Optional<Pvc> pvc = caches.get(Pvc.KIND, key);
        Optional<String> filler =
                use.via() == PvcUse.Via.DATA_VOLUME ? Optional.of(use.pvcName()) : pvc.flatMap(Backing::dataVolumeOf);
        return new Backing(use, pvc, filler.flatMap(name -> caches.get(DataVolume.KIND, key.sibling(name))));
    }

    private static Optional<String> dataVolumeOf(Pvc pvc) {
        return pvc.metadata()
                .controller()
                .filter(owner -> owner.is(DataVolume.KIND))
                .map(OwnerReference::name);
    }

    /** Returns what virt-handler needs to know of a PVC to size the disk image on it. */
    public static PvcInfo describe(Pvc pvc, Optional<CdiConfig> cdi) {
        boolean preallocated = pvc.metadata().annotations().entrySet().stream()
                .filter(annotation -> annotation.getValue().equals("true"))
                .map(Map.Entry::getKey)
                .anyMatch(key -> key.contains("/storage.preallocation") || key.contains("/storage.thick-provisioned"));
        String overhead = cdi.map(config -> pvc.spec().isBlock() ? "0" : config.filesystemOverhead(pvc.storageClass()))
                .orElse(OVERHEAD_WITHOUT_CDI);
        return PvcInfo.of(pvc).withImageSizing(preallocated, overhead);
    }

    /** Returns what a DataVolume's phase means for a guest. */
    public static State stateOf(DataVolume volume) {
        return switch (volume.phase()) {
            case SUCCEEDED, PENDING_POPULATION -> State.READY;
            case WAIT_FOR_FIRST_CONSUMER -> State.NEEDS_CONSUMER;
            default -> State.FILLING;
        };
    }

    /**
     * Returns this volume's state. Both the DataVolume and the PVC's own annotations must say that it is whole, since
     * either cache may lag. A PVC that nothing fills is ready even unbound: the scheduler waits for it.
     */
    public State state() {
        Pvc pvc = this.pvc.orElse(null);
        if (pvc == null) {
            return State.MISSING;
        }
        boolean unfinished = pvc.contents().isUnfinished();
        if (dataVolumeOf(pvc).isEmpty()) {
            return !unfinished ? State.READY : pvc.isBound() ? State.FILLING : State.NEEDS_CONSUMER;
        }
        State reported = dataVolume
                .filter(volume -> pvc.metadata().isControlledBy(volume.metadata()))
                .map(Backing::stateOf)
                .orElse(State.FILLING);
        return reported == State.READY && unfinished ? State.FILLING : reported;
    }

    /** Returns whether the server shows, at this moment, that the PVC is gone or is yet to be filled. */
    public boolean isUnfitOnServer(String namespace, Client client) {
        return client.get(Pvc.KIND, ObjectKey.of(namespace, use.pvcName()))
                .map(fresh -> fresh.contents().isUnfinished())
                .orElse(true);
    }

    /** Returns whether the PVC exists and has no volume yet. */
    public boolean isUnbound() {
        return pvc.filter(found -> !found.isBound()).isPresent();
    }

    /** Returns whether filling it has failed for good. */
    public boolean hasFailed() {
        return pvc.filter(found -> found.contents().hasFailed()).isPresent()
                || dataVolume
                        .filter(volume -> volume.phase() == DataVolume.Phase.FAILED)
                        .isPresent();
    }
}
