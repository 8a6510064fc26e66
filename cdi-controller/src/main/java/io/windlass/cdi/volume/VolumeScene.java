package io.windlass.cdi.volume;

import io.windlass.cdi.cluster.CloneSource;
import io.windlass.cdi.cluster.HeldException;
import io.windlass.cdi.cluster.Installation;
import io.windlass.cdi.cluster.Settings;
import io.windlass.controller.Caches;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.cdi.DataSource;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.cdi.VolumeSource;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.time.Instant;
import java.util.Optional;

/** What a decision about one volume may look at. Nothing that it offers writes or blocks. */
record VolumeScene(DataVolume volume, JsonObject stored, Instant now, Caches caches, Settings settings) {
    Installation installation() throws HeldException {
        return Installation.read(caches);
    }

    ClaimSizing sizing() throws HeldException {
        return new ClaimSizing(volume, installation(), caches);
    }

    /** Returns what the claim has whatever its source. */
    Metadata claimMetadata() throws HeldException {
        return ClaimMetadata.of(volume, installation(), settings);
    }

    /** Returns the DataSource that the volume names, if it names one. */
    Optional<DataSource> dataSource() throws HeldException {
        DataVolume.SourceRef reference = volume.spec().sourceRef();
        if (reference == null) {
            return Optional.empty();
        }
        if (!reference.kind().equals(DataSource.KIND.resource().kind())) {
            throw new HeldException(CdiReasons.INVALID_REQUEST, "spec.sourceRef.kind must be DataSource");
        }
        ObjectKey key = new VolumeSource.Reference(reference.namespace(), reference.name())
                .key(volume.metadata().namespace());
        return Optional.of(caches.get(DataSource.KIND, key)
                .orElseThrow(() ->
                        new HeldException(CdiReasons.CLONE_WITHOUT_SOURCE, "DataSource " + key + " does not exist")));
    }

    /** Returns what the volume is cloned from, if it is a clone. */
    Optional<CloneSource> cloneSource() throws HeldException {
        DataSource named = dataSource().orElse(null);
        if (named == null) {
            return Optional.ofNullable(volume.spec().source())
                    .flatMap(source -> CloneSource.of(
                            source.pvc(), source.snapshot(), volume.metadata().namespace()));
        }
        return Optional.of(CloneSource.of(
                        named.resolved().pvc(),
                        named.resolved().snapshot(),
                        named.metadata().namespace())
                .orElseThrow(() -> new HeldException(
                        CdiReasons.SOURCE_NOT_READY,
                        "Waiting for DataSource " + named.metadata().key() + " to name a PVC or a snapshot")));
    }
}
