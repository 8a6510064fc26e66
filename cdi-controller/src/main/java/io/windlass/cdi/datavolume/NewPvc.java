package io.windlass.cdi.datavolume;

import static io.windlass.kubevirt.cdi.CdiAnnotations.CHECK_STATIC_VOLUME;
import static io.windlass.kubevirt.cdi.CdiAnnotations.EXTERNAL_POPULATION;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMMEDIATE_BINDING;
import static io.windlass.kubevirt.cdi.CdiAnnotations.PRE_POPULATED;
import static io.windlass.kubevirt.cdi.CdiAnnotations.STATIC_VOLUMES;
import static io.windlass.kubevirt.cdi.CdiAnnotations.UPLOAD_TARGET;
import static io.windlass.kubevirt.cdi.CdiAnnotations.USE_POPULATOR;
import static java.util.Objects.requireNonNull;

import io.windlass.cdi.action.Action;
import io.windlass.cdi.importer.Checkpoints;
import io.windlass.cdi.importer.ImportAnnotations;
import io.windlass.cdi.storage.ObservedSource;
import io.windlass.cdi.token.CloneTokens;
import io.windlass.controller.Blocked;
import io.windlass.events.Event;
import io.windlass.json.Amount;
import io.windlass.json.Codec;
import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.cdi.DataVolume.Phase;
import io.windlass.kubevirt.cdi.VolumeSource;
import io.windlass.kubevirt.csi.VolumeSnapshot;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.k8s.PvcSpec;
import io.windlass.resource.Metadata;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Decides the steps towards the PVC of a DataVolume that has none. */
record NewPvc(DataVolumeObservation seen, CloneTokens tokens) {
    DataVolumePlan plan() {
        Metadata volume = seen.metadata();
        if (volume.annotation(PRE_POPULATED).isPresent()) {
            throw Blocked.of(
                            CdiReasons.NOT_FOUND,
                            "Waiting for PVC " + volume.name() + ", which " + PRE_POPULATED + " says is made elsewhere")
                    .exception();
        }
        return onReservedPv().orElseGet(this::fromSource);
    }

    /** Returns the source, and blocks unless it is in the DataVolume's namespace or its token allows it. */
    static ObservedSource authorized(DataVolumeObservation seen, ObservedSource source, CloneTokens tokens) {
        if (!source.key().namespace().equals(seen.metadata().namespace())) {
            tokens.verifyUnspent(seen.volume(), seen.now()).requireSource(source.reference());
        }
        return source;
    }

    /** Returns the step that creates the PVC, once the {@code sourceWrites} for its populator source are done. */
    static DataVolumePlan creating(
            DataVolumeObservation seen, Pvc pvc, List<Action> sourceWrites, Optional<Event> notice) {
        DataVolume volume = seen.volume();
        if (volume.phase() == Phase.SUCCEEDED
                || (volume.status() != null && volume.status().claimName() != null)) {
            // The old PVC was deleted. Nobody may find the empty new one under a DataVolume that says Succeeded, and
            // this status write also makes a deposed leader's late report on the old one conflict.
            return DataVolumePlan.blocked(DataVolumeStatus.NO_PVC, List.of()).andAgain();
        }
        if (!sourceWrites.isEmpty()) {
            return DataVolumePlan.doing(sourceWrites);
        }
        // The binder would give a free PV to a PVC that waits for a populator. On a WaitForFirstConsumer class, the
        // phase guards against that.
        List<Action> settingAside = seen.sizing()
                .classOf(pvc.spec())
                .filter(found -> pvc.spec().source().isPresent() && !found.waitsForConsumer())
                .map(found -> seen.freePvs()
                        .settingAsideMatchesOf(
                                pvc.spec().withStorageClassName(found.name()),
                                pvc.key(),
                                seen.installation().storage()))
                .orElse(List.of());
        Action creation = new Action.CreateDataVolumePvc(pvc, notice);
        return DataVolumePlan.doing(
                Stream.concat(settingAside.stream(), Stream.of(creation)).toList());
    }

    /**
     * Returns the PVC that waits for this populator source. Upstream's populators do not read the feature gate, so the
     * PVC says what it means.
     */
    static Pvc populated(DataVolumeObservation seen, Metadata metadata, PvcSpec spec, PvcSpec.Source source) {
        Metadata marked = metadata.withAnnotation(USE_POPULATOR, "true");
        return Pvc.of(
                seen.installation().honorsWaitForFirstConsumer()
                        ? marked
                        : marked.withAnnotation(IMMEDIATE_BINDING, ""),
                spec.withSource(source));
    }

    private DataVolumePlan fromSource() {
        requireOneSource();
        PvcSizing sizing = seen.sizing();
        PvcSpec shape = sizing.shape();
        if (shape.source().isPresent()) {
            return external(sizing.holding(shape, sizing.required(shape)));
        }
        // The choice is stored, since it must not change while the PVC exists.
        if (seen.metadata().annotation(USE_POPULATOR).isEmpty() && isCsi(shape)) {
            boolean asksForExistingPv = !shape.volumeName().isEmpty() || shape.hasSelector();
            return DataVolumePlan.annotating(
                    seen.volume(), seen.metadata().withAnnotation(USE_POPULATOR, Boolean.toString(!asksForExistingPv)));
        }
        return seen.cloneSource()
                .map(source -> new CloneTarget(seen, authorized(seen, source, tokens)).plan())
                .orElseGet(() -> importOrUpload(sizing.holding(shape, sizing.required(shape))));
    }

    private DataVolumePlan importOrUpload(PvcSpec spec) {
        VolumeSource source = requireNonNull(seen.volume().spec().source());
        Metadata plain = seen.pvcMetadata();
        // Worked out for a populator too, so that bad checkpoints are refused before anything is created.
        Metadata annotated = source.upload() != null
                ? plain.withAnnotation(UPLOAD_TARGET, "")
                : ImportAnnotations.addTo(
                        plain, source, Checkpoints.of(seen.volume().spec()));
        if (!seen.usesPopulator()) {
            return creating(seen, Pvc.of(annotated, spec), List.of(), Optional.empty());
        }
        return source.upload() != null
                ? creating(
                        seen,
                        populated(seen, plain, spec, PopulatorSources.uploadReference(seen.metadata())),
                        seen.populatorSources().syncingUpload(seen),
                        Optional.empty())
                : creating(
                        seen,
                        populated(seen, plain, spec, PopulatorSources.importReference(seen.metadata())),
                        seen.populatorSources().syncingImport(seen),
                        Optional.empty());
    }

    /** A provisioner without CSI ignores the data source, and would give the PVC an empty PV. */
    private DataVolumePlan external(PvcSpec spec) {
        Pvc pvc = Pvc.of(
                seen.pvcMetadata().withAnnotation(EXTERNAL_POPULATION, "true").withAnnotation(USE_POPULATOR, null),
                spec);
        if (!isCsi(spec)
                && !pvc.contents().namesPopulator()
                && !spec.source().orElseThrow().is(VolumeSnapshot.KIND)) {
            throw Blocked.of(
                            CdiReasons.NO_CSI_DRIVER,
                            "A dataSource or dataSourceRef needs a storage class with a CSIDriver")
                    .exception();
        }
        return creating(seen, pvc, List.of(), Optional.empty());
    }

    /** A PV that was restored ahead of its PVC holds the disk already. The PVC is pinned to it. */
    private Optional<DataVolumePlan> onReservedPv() {
        if (seen.metadata().annotation(CHECK_STATIC_VOLUME).isEmpty()) {
            return Optional.empty();
        }
        PvcSpec shape = seen.sizing().shape();
        Amount asked = seen.sizing().asked(shape).orElse(Amount.ZERO);
        return seen.reservedPvs().stream()
                .filter(pv -> pv.isAvailable()
                        && pv.claimRef().equals(Optional.of(seen.metadata().key()))
                        && pv.fits(shape.withStorageClassName(
                                        shape.storageClassName().orElse(pv.storageClass()))
                                .withRequest(asked)))
                .findFirst()
                .map(pv -> Pvc.of(
                        seen.pvcMetadata()
                                .withAnnotation(
                                        STATIC_VOLUMES,
                                        JsonArray.of(Json.of(pv.name())).toString()),
                        shape.withStorageClassName(pv.storageClass())
                                .withRequest(asked.isZero() ? pv.capacity() : asked)
                                .withVolumeName(pv.name())))
                .map(pvc -> creating(seen, pvc, List.of(), Optional.empty()));
    }

    private boolean isCsi(PvcSpec spec) {
        return seen.sizing()
                .classOf(spec)
                .filter(seen.installation().storage()::isCsi)
                .isPresent();
    }

    private void requireOneSource() {
        DataVolume.Spec spec = seen.volume().spec();
        long sources =
                (spec.source() == null ? 0 : Codec.encodeObject(spec.source()).size())
                        + (spec.sourceRef() == null ? 0 : 1)
                        + DataVolumeObservation.askedSpec(seen.volume()).flatMap(PvcSpec::source).stream()
                                .count();
        if (sources != 1) {
            throw Blocked.of(
                            CdiReasons.INVALID_REQUEST,
                            "Exactly one source must be set: spec.sourceRef, a dataSourceRef, or one of http, s3, gcs, registry, imageio, vddk, blank, upload, pvc and snapshot in spec.source")
                    .exception();
        }
    }
}
