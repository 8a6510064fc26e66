package io.windlass.cdi.cluster;

import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_OF;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_PHASE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_REQUEST;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_SNAPSHOT;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_TYPE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CONTENT_TYPE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CREATED_FOR;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CURRENT_CHECKPOINT;
import static io.windlass.kubevirt.cdi.CdiAnnotations.EXTERNAL_POPULATION;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_ENDPOINT;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_SOURCE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.POD_PHASE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.POPULATED_FOR;
import static io.windlass.kubevirt.cdi.CdiAnnotations.UPLOAD_TARGET;

import io.windlass.json.Amount;
import io.windlass.json.JsonObject;
import io.windlass.json.JsonView;
import io.windlass.kubevirt.cdi.ClaimSpec;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.OwnerReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A PersistentVolumeClaim. Its annotations say what to fill it with, and how far that has come. */
public record Claim(JsonObject json) implements JsonView {
    public static final Kind<Claim> KIND = Kinds.PERSISTENT_VOLUME_CLAIM.as(Claim.class);
    public static final String DISK_IMAGE = "kubevirt";
    public static final String ARCHIVE = "archive";

    public static Claim of(Metadata metadata, ClaimSpec spec) {
        return new Claim(JsonObject.EMPTY.with("metadata", metadata.json()).with("spec", spec.json()));
    }

    public Metadata metadata() {
        return Metadata.of(json);
    }

    public ObjectKey key() {
        return ObjectKey.of(json);
    }

    public String name() {
        return metadata().name();
    }

    public String uid() {
        return metadata().uid();
    }

    public ClaimSpec spec() {
        return new ClaimSpec(json.object("spec"));
    }

    /** Returns the annotation; empty if it is absent. */
    public String annotation(String key) {
        return json.object("metadata", "annotations").string(key);
    }

    public boolean has(String annotation) {
        return json.object("metadata", "annotations").has(annotation);
    }

    public boolean says(String annotation) {
        return annotation(annotation).equals("true");
    }

    public boolean isBound() {
        return json.object("status").string("phase").equals("Bound");
    }

    public boolean isLost() {
        return json.object("status").string("phase").equals("Lost");
    }

    public Amount request() {
        return spec().request().orElse(Amount.ZERO);
    }

    /** Returns the size of its volume; the request, while it has none. */
    public Amount capacity() {
        String capacity = json.object("status", "capacity").string("storage");
        return capacity.isEmpty() ? request() : Amount.parse(capacity);
    }

    public String storageClass() {
        return spec().storageClassName().orElse("");
    }

    public String contentType() {
        return annotation(CONTENT_TYPE).isEmpty() ? DISK_IMAGE : annotation(CONTENT_TYPE);
    }

    /** Returns the UID under which helpers report progress: that of its only owner, or else its own. */
    public String ownerUid() {
        List<OwnerReference> owners = metadata().owners();
        return owners.size() == 1 ? owners.get(0).uid() : uid();
    }

    /** Returns every way of filling that it asks for. More than one is a mistake. */
    public List<Fill> fills() {
        List<Fill> fills = new ArrayList<>(1);
        if (has(CLONE_REQUEST) || has(CLONE_SNAPSHOT)) {
            fills.add(Fill.CLONE);
        }
        if (has(UPLOAD_TARGET)) {
            fills.add(Fill.UPLOAD);
        }
        if (has(IMPORT_SOURCE) || has(IMPORT_ENDPOINT)) {
            fills.add(Fill.IMPORT);
        }
        return has(EXTERNAL_POPULATION) ? List.of() : fills;
    }

    public Fill fill() {
        List<Fill> fills = fills();
        return fills.isEmpty() ? Fill.NONE : fills.get(0);
    }

    /** Returns what it is cloned from, unless the annotation is absent or not {@code namespace/name}. */
    public Optional<CloneSource> cloneSource() {
        boolean snapshot = has(CLONE_SNAPSHOT);
        ObjectKey key = ObjectKey.parse(annotation(snapshot ? CLONE_SNAPSHOT : CLONE_REQUEST));
        if (key.namespace().isEmpty() || key.name().isEmpty() || key.name().contains("/")) {
            return Optional.empty();
        }
        return Optional.of(snapshot ? CloneSource.snapshot(key) : CloneSource.claim(key));
    }

    public CloneType cloneType() {
        return CloneType.of(annotation(CLONE_TYPE)).orElse(CloneType.COPY);
    }

    /** Returns whether it is to be handed a volume that the storage has cloned, and not be copied into. */
    public boolean isClonedByStorage() {
        return fill() == Fill.CLONE && cloneType() != CloneType.COPY && namesPopulator();
    }

    /** Returns whether it names one of CDI's populators, which keeps provisioners from giving it a volume. */
    public boolean namesPopulator() {
        return spec().json().object("dataSourceRef").string("apiGroup").endsWith("cdi.kubevirt.io");
    }

    /** Returns whether it is on record as filled. Between the stages of an import a helper's success is not that. */
    public boolean isFilled() {
        boolean reported = annotation(POD_PHASE).equals(Pod.SUCCEEDED)
                || says(CLONE_OF)
                || annotation(CLONE_PHASE).equals(CloneStage.SUCCEEDED.toString())
                || has(EXTERNAL_POPULATION);
        boolean awaitsVolume = !isBound() && (namesPopulator() || has(EXTERNAL_POPULATION));
        return has(POPULATED_FOR) || (reported && !awaitsVolume && !has(CURRENT_CHECKPOINT));
    }

    /** Returns whether it holds what it is meant to: it was filled, or was never meant to be. */
    public boolean isWhole() {
        boolean madeForVolume = metadata()
                .controller()
                .filter(owner -> owner.uid().equals(annotation(CREATED_FOR)))
                .isPresent();
        return isFilled() || (fill() == Fill.NONE && !madeForVolume && (isBound() || !namesPopulator()));
    }

    /** Returns whether it still waits to be filled. */
    public boolean isUnfinished() {
        return fill() != Fill.NONE && !isFilled();
    }

    /** Returns one of the conditions that its annotations hold, if that is there and false. */
    public Optional<Hold> holdIn(String condition) {
        return annotation(condition).equals("false")
                ? Optional.of(new Hold(annotation(condition + ".reason"), annotation(condition + ".message")))
                : Optional.empty();
    }
}
