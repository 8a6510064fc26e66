package io.windlass.cdi.cluster;

import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONED_FOR;

import io.windlass.cache.Index;
import io.windlass.json.Amount;
import io.windlass.json.JsonObject;
import io.windlass.json.JsonView;
import io.windlass.json.Trim;
import io.windlass.kubevirt.cdi.ClaimSpec;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.util.List;
import java.util.Optional;

/** A PersistentVolume, of which the cache holds only what {@link #TRIM} keeps. */
public record PersistentVolume(JsonObject json) implements JsonView {
    public static final Kind<PersistentVolume> KIND = Kinds.PERSISTENT_VOLUME.as(PersistentVolume.class);

    public static final Trim TRIM = Trim.keeping(
                    "spec.accessModes",
                    "spec.capacity",
                    "spec.claimRef",
                    "spec.csi.driver",
                    "spec.storageClassName",
                    "spec.volumeMode",
                    "status.phase")
            .andDropping("metadata.managedFields", "metadata.labels")
            .andKeepingOnly("metadata.annotations", CLONED_FOR);

    /** By the key of the claim that it is bound to or reserved for. */
    public static final Index<PersistentVolume> BY_CLAIM = Index.by(
            KIND, "claim", volume -> volume.claim().map(ObjectKey::toString).orElse(""));

    /** By class; under the empty name if it has none. */
    public static final Index<PersistentVolume> BY_CLASS =
            new Index<>(KIND, "class", volume -> List.of(volume.storageClass()));

    public Metadata metadata() {
        return Metadata.of(json);
    }

    public String storageClass() {
        return json.object("spec").string("storageClassName");
    }

    public List<String> accessModes() {
        return json.object("spec").array("accessModes").strings();
    }

    public String volumeMode() {
        return json.object("spec").string("volumeMode").equals(ClaimSpec.BLOCK)
                ? ClaimSpec.BLOCK
                : ClaimSpec.FILESYSTEM;
    }

    public Amount capacity() {
        String size = json.object("spec", "capacity").string("storage");
        return size.isEmpty() ? Amount.ZERO : Amount.parse(size);
    }

    /** Returns its CSI driver; empty if it has none. */
    public String driver() {
        return json.object("spec", "csi").string("driver");
    }

    public boolean isAvailable() {
        return json.object("status").string("phase").equals("Available");
    }

    public Optional<ObjectKey> claim() {
        JsonObject reference = json.object("spec", "claimRef");
        return reference.isEmpty()
                ? Optional.empty()
                : Optional.of(ObjectKey.of(reference.string("namespace"), reference.string("name")));
    }

    public boolean belongsTo(Claim claim) {
        return json.object("spec", "claimRef").string("uid").equals(claim.uid());
    }

    /** Returns whether it holds a clone that was made for this very claim, and has been handed to it. */
    public boolean wasClonedFor(Claim claim) {
        return belongsTo(claim) && metadata().annotation(CLONED_FOR).equals(Optional.of(claim.uid()));
    }

    /** Returns it as the claim's, with the mark that proves where its contents come from. One write does both. */
    public PersistentVolume handedTo(Claim claim) {
        JsonObject reference = JsonObject.EMPTY
                .with("apiVersion", "v1")
                .with("kind", "PersistentVolumeClaim")
                .with("namespace", claim.key().namespace())
                .with("name", claim.name())
                .with("uid", claim.uid());
        return new PersistentVolume(json.edit("spec", spec -> spec.with("claimRef", reference))
                .with(
                        "metadata",
                        metadata().withAnnotation(CLONED_FOR, claim.uid()).json()));
    }
}
