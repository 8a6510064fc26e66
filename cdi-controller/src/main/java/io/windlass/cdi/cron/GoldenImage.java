package io.windlass.cdi.cron;

import static io.windlass.kubevirt.cdi.CdiAnnotations.LAST_USE_TIME;

import io.windlass.cache.Index;
import io.windlass.cdi.action.Action;
import io.windlass.cdi.datasource.DataSourceController;
import io.windlass.cdi.datavolume.DataVolumeMappers;
import io.windlass.cdi.pvc.PvcMappers;
import io.windlass.cdi.storage.CloneSource;
import io.windlass.cdi.storage.PodUsage;
import io.windlass.controller.Caches;
import io.windlass.controller.ControllerBuilder;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiLabels;
import io.windlass.kubevirt.cdi.DataSource;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.cdi.DataVolume.Phase;
import io.windlass.kubevirt.csi.VolumeSnapshot;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One version of a golden image: the DataVolume, the PVC and the VolumeSnapshot that share its name.
 *
 * @param dataSources the DataSources that point at it
 * @param hasReaders whether a pod mounts it, or an unfinished clone or restore names it
 */
record GoldenImage(
        ObjectKey key,
        Optional<DataVolume> dataVolume,
        Optional<Pvc> pvc,
        Optional<VolumeSnapshot> snapshot,
        List<DataSource> dataSources,
        boolean hasReaders) {
    /** Unbound PVCs by the key of their data source. */
    private static final Index<Pvc> RESTORING = Index.by(
            Pvc.KIND,
            "restoring",
            pvc -> pvc.isBound()
                    ? ""
                    : pvc.spec()
                            .source()
                            .map(source -> pvc.key().sibling(source.name()).toString())
                            .orElse(""));

    /** By {@code namespace/label} of their cron. */
    static final List<Index<JsonObject>> BY_CRON = Stream.of(DataVolume.KIND, Pvc.KIND, VolumeSnapshot.KIND)
            .map(GoldenImage::indexByCron)
            .toList();

    static Index<JsonObject> indexByCron(Kind<?> kind) {
        return Index.by(
                kind.raw(),
                "cron",
                object -> cronLabelOf(Metadata.of(object))
                        .map(ObjectKey::toString)
                        .orElse(""));
    }

    /** Returns the namespace and the label value of the cron that the object is labelled for. */
    static Optional<ObjectKey> cronLabelOf(Metadata object) {
        return object.label(CdiLabels.CRON)
                .map(label ->
                        ObjectKey.of(object.label(CdiLabels.CRON_NAMESPACE).orElse(object.namespace()), label));
    }

    static void declare(ControllerBuilder<?> builder) {
        BY_CRON.forEach(builder::index);
        builder.index(RESTORING)
                .index(DataSourceController.BY_REFERENCE)
                .index(DataVolumeMappers.UNFINISHED)
                .index(PodUsage.BY_PVC)
                .optional(VolumeSnapshot.KIND);
        PvcMappers.declareCloneIndexes(builder);
    }

    static GoldenImage read(ObjectKey key, Caches caches) {
        boolean readers = caches.byIndex(PodUsage.BY_PVC, key.toString()).stream()
                        .anyMatch(pod ->
                                !pod.isFinished() && PodUsage.componentOf(pod).isEmpty())
                || !DataVolumeMappers.naming(key, caches).isEmpty()
                || !caches.byIndex(RESTORING, key.toString()).isEmpty()
                || Stream.of(CloneSource.pvc(key), CloneSource.snapshot(key))
                        .anyMatch(source -> !PvcMappers.clonesOf(source, caches).isEmpty());
        return new GoldenImage(
                key,
                caches.get(DataVolume.KIND, key),
                caches.get(Pvc.KIND, key),
                caches.get(VolumeSnapshot.KIND, key),
                caches.byIndex(DataSourceController.BY_REFERENCE, key.toString()),
                readers);
    }

    /** Reads every image that bears the label of the cron with this key. */
    static List<GoldenImage> readAll(ObjectKey cron, Caches caches) {
        String label = cron.sibling(CronNames.label(cron.name())).toString();
        return BY_CRON.stream()
                .flatMap(index -> caches.byIndex(index, label).stream())
                .map(ObjectKey::of)
                .filter(key -> key.namespace().equals(cron.namespace()) && CronNames.isImage(key.name()))
                .distinct()
                .map(key -> read(key, caches))
                .toList();
    }

    Stream<Metadata> parts() {
        return Stream.of(
                        dataVolume.map(DataVolume::metadata),
                        pvc.map(Pvc::metadata),
                        snapshot.map(VolumeSnapshot::metadata))
                .flatMap(Optional::stream);
    }

    boolean isInUse() {
        return hasReaders || !dataSources.isEmpty();
    }

    /** Returns the PVC, if it is filled and staying. One whose DataVolume has gone awaits the garbage collector. */
    Optional<Pvc> wholePvc() {
        return pvc.filter(found -> found.isBound()
                && found.contents().isFilled()
                && !found.metadata().isDeleting()
                && !hasLostDataVolume(found)
                && dataVolume
                        .map(volume -> volume.phase() == Phase.SUCCEEDED
                                && !volume.metadata().isDeleting())
                        .orElse(true));
    }

    private boolean hasLostDataVolume(Pvc disk) {
        return disk.metadata()
                        .controller()
                        .filter(owner -> owner.is(DataVolume.KIND))
                        .isPresent()
                && dataVolume
                        .filter(volume -> disk.metadata().isControlledBy(volume.metadata()))
                        .isEmpty();
    }

    Optional<VolumeSnapshot> readySnapshot() {
        return snapshot.filter(found -> found.isReady() && !found.metadata().isDeleting());
    }

    /** Returns when it was last put on offer, or else when it was created. */
    Instant lastUse() {
        return parts().map(part -> CronTimes.in(part, LAST_USE_TIME).orElse(part.creationTimestamp()))
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
    }

    /**
     * Returns the deletion of its DataVolume, which owns its PVC, or else that of the PVC. Only what has a cron's label
     * is deleted.
     */
    List<Action> deletingPvc() {
        return dataVolume
                .map(volume -> deleting(DataVolume.KIND, volume))
                .or(() -> pvc.map(found -> deleting(Pvc.KIND, found)))
                .orElse(List.of());
    }

    List<Action> deletingSnapshot() {
        return snapshot.map(found -> deleting(VolumeSnapshot.KIND, found)).orElse(List.of());
    }

    List<Action> deletions() {
        return Stream.concat(deletingPvc().stream(), deletingSnapshot().stream())
                .toList();
    }

    private static <T> List<Action> deleting(Kind<T> kind, T object) {
        Metadata metadata = Metadata.of(object);
        return metadata.isDeleting() || metadata.label(CdiLabels.CRON).isEmpty()
                ? List.of()
                : List.of(new Action.Delete<>(kind, object));
    }
}
