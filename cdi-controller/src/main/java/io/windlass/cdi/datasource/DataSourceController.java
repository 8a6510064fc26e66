package io.windlass.cdi.datasource;

import io.windlass.cache.Index;
import io.windlass.cdi.storage.ObservedPvc;
import io.windlass.controller.BlockedException;
import io.windlass.controller.Caches;
import io.windlass.controller.ControllerBuilder;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.kubevirt.cdi.CdiCondition;
import io.windlass.kubevirt.cdi.CdiLabels;
import io.windlass.kubevirt.cdi.DataSource;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.csi.VolumeSnapshot;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Conditions;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Resolves each DataSource to a PVC or a snapshot, and says whether that is ready. */
public final class DataSourceController {
    /** By the key of what it names directly, whatever the kind. */
    public static final Index<DataSource> BY_REFERENCE = new Index<>(DataSource.KIND, "reference", source -> {
        DataSource.Source named = source.spec().source();
        return Stream.of(named.pvc(), named.snapshot(), named.dataSource())
                .filter(Objects::nonNull)
                .map(reference -> reference.key(source.metadata().namespace()).toString())
                .toList();
    });

    private DataSourceController() {}

    public static void register(Manager manager, int workers) {
        ControllerBuilder<DataSource> builder = manager.controller(DataSource.KIND)
                .named("datasource-controller")
                .workers(workers)
                .wakesOnlyFor(DataVolume.KIND, DataVolume::phase)
                .index(BY_REFERENCE);
        ObservedPvc.declare(builder);
        for (Kind<?> kind : List.of(Pvc.KIND, DataVolume.KIND, VolumeSnapshot.KIND, DataSource.KIND)) {
            builder.watches(
                    kind.raw(),
                    (changed, caches) -> naming(ObjectKey.of(changed), caches)
                            .flatMap(direct -> Stream.concat(Stream.of(direct), naming(direct, caches)))
                            .toList());
        }
        builder.reconcile((source, context) -> {
            DataSource wanted = completed(DataSourceObservation.read(source, context), context.now());
            context.update(stored -> wanted);
            return Result.done();
        });
    }

    private static Stream<ObjectKey> naming(ObjectKey key, Caches caches) {
        return caches.byIndex(BY_REFERENCE, key.toString(), DataSource.KIND.raw()).stream()
                .map(ObjectKey::of);
    }

    private static DataSource completed(DataSourceObservation seen, Instant now) {
        DataSource source = seen.dataSource();
        List<CdiCondition> conditions =
                source.status() == null ? List.of() : source.status().conditions();
        try {
            DataSource.Source resolved = seen.resolved();
            // Ready's lastTransitionTime tells a client when the DataSource began to offer this very disk.
            boolean isSameDisk =
                    source.status() != null && resolved.equals(source.status().source());
            DataSource.Status status = new DataSource.Status(
                    resolved,
                    Conditions.set(
                            isSameDisk ? conditions : List.of(),
                            CdiCondition.of(DataSource.READY, true, "Ready", "DataSource is ready to be consumed"),
                            now));
            return new DataSource(
                    source.metadata().withLabels(CdiLabels.ofImage(seen.labelsOfReadyDisk())), source.spec(), status);
        } catch (BlockedException e) {
            CdiCondition unready = CdiCondition.of(
                    DataSource.READY, false, e.blocked().reason(), e.blocked().message());
            return new DataSource(
                    source.metadata(),
                    source.spec(),
                    new DataSource.Status(DataSource.Source.NONE, Conditions.set(conditions, unready, now)));
        }
    }
}
