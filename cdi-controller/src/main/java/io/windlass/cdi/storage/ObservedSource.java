package io.windlass.cdi.storage;

import io.windlass.cdi.action.KnownPhrases;
import io.windlass.controller.Blocked;
import io.windlass.controller.BlockedException;
import io.windlass.controller.Caches;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.resource.ObjectKey;
import java.util.Optional;

/**
 * A clone's source as the caches show it. Its messages describe the source, so verify the clone token before you ask.
 */
public record ObservedSource(CloneSource reference, Optional<ObservedPvc> pvc, Optional<ObservedSnapshot> snapshot) {
    public static ObservedSource read(CloneSource reference, Caches caches) {
        return reference.isSnapshot()
                ? new ObservedSource(reference, Optional.empty(), ObservedSnapshot.read(reference.key(), caches))
                : new ObservedSource(reference, ObservedPvc.read(reference.key(), caches), Optional.empty());
    }

    public ObjectKey key() {
        return reference.key();
    }

    public boolean isSnapshot() {
        return reference.isSnapshot();
    }

    /** Returns the PVC, and blocks unless it is bound and holds what it is meant to. */
    public ObservedPvc readyPvc() {
        ObservedPvc found = pvc.orElseThrow(this::missing);
        if (found.metadata().isDeleting()) {
            throw deleting();
        }
        if (!found.pvc().contents().hasExpectedData() || !found.pvc().isBound()) {
            boolean filled = found.pvc().contents().hasExpectedData();
            throw Blocked.of(
                            CdiReasons.SOURCE_NOT_READY,
                            "Waiting for the source PVC " + key() + " to be " + (filled ? "bound" : "filled"))
                    .exception();
        }
        return found;
    }

    /** Returns the snapshot, and blocks unless it can be restored. */
    public ObservedSnapshot readySnapshot() {
        ObservedSnapshot found = snapshot.orElseThrow(this::missing);
        if (found.metadata().isDeleting()) {
            throw deleting();
        }
        found.unready(CdiReasons.SOURCE_NOT_READY).ifPresent(blocked -> {
            throw blocked.exception();
        });
        return found;
    }

    /** Blocks while a pod can write to the PVC. */
    public void requireNoWriter() {
        pvc.ifPresent(found -> PodUsage.requireNoWriter(key(), found.pods()));
    }

    private BlockedException missing() {
        String phrase = KnownPhrases.noSource(isSnapshot() ? "snapshot" : "pvc", key().name());
        return Blocked.of(CdiReasons.CLONE_WITHOUT_SOURCE, phrase + " in namespace " + key().namespace())
                .exception();
    }

    private BlockedException deleting() {
        return Blocked.of(CdiReasons.CLONE_WITHOUT_SOURCE, "The source " + reference + " is being deleted")
                .exception();
    }
}
