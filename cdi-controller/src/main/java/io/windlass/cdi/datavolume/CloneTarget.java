package io.windlass.cdi.datavolume;

import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_FALLBACK_REASON;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_TYPE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CONTENT_TYPE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.DATA_SOURCE_NAMESPACE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.PERMISSIVE_CLONE;

import com.google.common.collect.Maps;
import io.windlass.cdi.clone.CloneStrategy;
import io.windlass.cdi.storage.CloneSource;
import io.windlass.cdi.storage.CloneType;
import io.windlass.cdi.storage.ObservedSnapshot;
import io.windlass.cdi.storage.ObservedSource;
import io.windlass.controller.Blocked;
import io.windlass.controller.BlockedException;
import io.windlass.events.Event;
import io.windlass.json.Amount;
import io.windlass.kubevirt.cdi.CdiLabels;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.cdi.DataSource;
import io.windlass.kubevirt.cdi.PvcContents;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.k8s.PvcSpec;
import io.windlass.resource.Metadata;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Decides on the PVC of an authorized clone: whether the source will fit, how large it is, and how it is filled. */
final class CloneTarget {
    private final DataVolumeObservation seen;
    private final ObservedSource source;
    private final PvcSizing sizing;
    private final PvcSpec shape;
    private final Optional<Amount> asked;

    CloneTarget(DataVolumeObservation seen, ObservedSource source) {
        this.seen = seen;
        this.source = source;
        this.sizing = seen.sizing();
        this.shape = sizing.shape();
        this.asked = isVerbatim() ? Optional.of(sizing.required(shape)) : sizing.asked(shape);
    }

    DataVolumePlan plan() {
        if (source.reference().equals(CloneSource.pvc(seen.metadata().key()))) {
            throw unfit("A DataVolume cannot be cloned from its own PVC");
        }
        return source.isSnapshot()
                ? fromSnapshot(source.readySnapshot())
                : fromPvc(source.readyPvc().pvc());
    }

    private DataVolumePlan fromPvc(Pvc pvc) {
        String content = PvcMetadata.contentType(seen.volume());
        if (!pvc.contents().contentType().equals(content)) {
            throw unfit("The source holds " + pvc.contents().contentType() + " content, and spec.contentType is "
                    + content);
        }
        boolean holdsImageFile =
                !pvc.spec().isBlock() && pvc.annotation(CONTENT_TYPE).equals(PvcContents.DISK_IMAGE);
        boolean measured = holdsImageFile && !isVerbatim() && (asked.isEmpty() || shape.isBlock());
        Optional<Amount> image = measured ? SizeDetection.known(pvc, seen.sizeDetection()) : Optional.empty();
        if (measured && image.isEmpty()) {
            source.requireNoWriter();
            return SizeDetection.measure(pvc, seen);
        }
        Amount needed = image.orElse(pvc.request());
        if ((measured || isVerbatim() || pvc.spec().isBlock())
                && asked.filter(size -> size.compareTo(needed) < 0).isPresent()) {
            throw tooSmall(needed);
        }
        PvcSpec spec = sizing.holding(shape, asked.or(() -> image).orElse(pvc.capacity()));
        // The storage clones the whole PV, however small the image in it, and the PVC's request must count that against
        // the quota. A smaller size that was asked for stands, and the PVC then reports ErrIncompatiblePVC.
        boolean tooSmallToClone = asked.isEmpty()
                && strategyFor(spec).type() != CloneType.COPY
                && spec.request().orElse(Amount.ZERO).compareTo(pvc.request()) < 0;
        Metadata metadata = seen.pvcMetadata();
        return create(
                pvc.metadata(),
                measured ? metadata.withAnnotation(PERMISSIVE_CLONE, "true") : metadata,
                tooSmallToClone ? spec.withRequest(pvc.request()) : spec);
    }

    private DataVolumePlan fromSnapshot(ObservedSnapshot snapshot) {
        boolean block = snapshot.isBlock();
        Amount size = snapshot.size()
                .or(() -> asked)
                .orElseThrow(() ->
                        unfit("The " + source.reference() + " has no restoreSize, so the DataVolume must give a size"));
        // The size of a filesystem's snapshot has the overhead in it already.
        PvcSpec spec = asked.isPresent() || block
                ? sizing.holding(shape, asked.orElse(size))
                : sizing.atLeastMinimum(shape, size);
        if (spec.request().orElse(size).compareTo(size) < 0) {
            throw tooSmall(size);
        }
        return create(snapshot.metadata(), seen.pvcMetadata(), spec);
    }

    private DataVolumePlan create(Metadata origin, Metadata given, PvcSpec spec) {
        CloneStrategy strategy = strategyFor(spec);
        Metadata volume = seen.metadata();
        Metadata wanted = withDefaults(
                        withDefaults(
                                volume,
                                seen.dataSource().map(DataSource::metadata).orElse(Metadata.EMPTY)),
                        origin)
                .withAnnotation(CLONE_TYPE, strategy.type().toString());
        if (!wanted.equals(volume)) {
            return DataVolumePlan.annotating(seen.volume(), wanted);
        }
        Metadata metadata = given.withAnnotation(CLONE_TYPE, strategy.type().toString())
                .withAnnotation(
                        CLONE_FALLBACK_REASON,
                        strategy.fallback().map(CloneStrategy.Fallback::summary).orElse(null));
        Optional<Event> notice = strategy.fallback().map(CloneStrategy.Fallback::event);
        if (!seen.usesPopulator()) {
            return NewPvc.creating(seen, Pvc.of(source.reference().requestedBy(metadata), spec), List.of(), notice);
        }
        String namespace = source.key().namespace();
        Pvc pvc = NewPvc.populated(
                seen,
                metadata.withAnnotation(DATA_SOURCE_NAMESPACE, namespace.equals(volume.namespace()) ? null : namespace),
                spec,
                PopulatorSources.cloneReference(volume));
        return NewPvc.creating(seen, pvc, seen.populatorSources().syncingClone(seen, source.reference()), notice);
    }

    private CloneStrategy strategyFor(PvcSpec spec) {
        return CloneStrategy.choose(source, spec, sizing.classOf(spec), seen.usesPopulator(), seen.installation());
    }

    /** A disk's default instance type and preference go with it, unless the DataVolume names its own. */
    private static Metadata withDefaults(Metadata volume, Metadata source) {
        return defaultsOf(volume).isEmpty() ? volume.withLabels(defaultsOf(source)) : volume;
    }

    private static Map<String, String> defaultsOf(Metadata metadata) {
        return Maps.filterKeys(metadata.labels(), key -> key.startsWith(CdiLabels.INSTANCETYPE_DEFAULT_PREFIX));
    }

    private BlockedException tooSmall(Amount size) {
        return unfit("The DataVolume asks for " + asked.orElse(Amount.ZERO) + ", and its source needs " + size);
    }

    private boolean isVerbatim() {
        return seen.volume().spec().pvc() != null;
    }

    private static BlockedException unfit(String message) {
        return Blocked.of(CdiReasons.CLONE_VALIDATION_FAILED, message).exception();
    }
}
