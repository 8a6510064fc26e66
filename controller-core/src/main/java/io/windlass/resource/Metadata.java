package io.windlass.resource;

import io.windlass.json.Codec;
import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.json.JsonView;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An object's metadata, for use in records. Immutable. Text that is unset reads as empty.
 *
 * <p>It is a view of the stored tree, so reading it costs next to nothing and no field is lost.
 */
public record Metadata(JsonObject json) implements JsonView {
    /** Metadata in which nothing is set. */
    public static final Metadata EMPTY = new Metadata(JsonObject.EMPTY);

    /** Returns the metadata of any resource object: a record, a client-java model or a tree. */
    public static Metadata of(Object object) {
        if (object instanceof JsonObject tree) {
            return new Metadata(tree.object("metadata"));
        }
        return Codec.encodeField(object, "metadata") instanceof JsonObject json ? new Metadata(json) : EMPTY;
    }

    /** Returns metadata that has only a name. A controller gives its children their owner's namespace. */
    public static Metadata named(String name) {
        return EMPTY.withName(name);
    }

    /** Returns metadata that has only a namespace and a name. */
    public static Metadata named(String namespace, String name) {
        return named(name).withNamespace(namespace);
    }

    /** Returns the name. */
    public String name() {
        return json.string("name");
    }

    /** Returns the namespace; empty for a cluster-scoped object. */
    public String namespace() {
        return json.string("namespace");
    }

    /** Returns the namespace and name. */
    public ObjectKey key() {
        return new ObjectKey(namespace(), name());
    }

    /** Returns the UID, which tells this object from earlier ones of its name. */
    public String uid() {
        return json.string("uid");
    }

    /** Returns the resource version. */
    public String resourceVersion() {
        return json.string("resourceVersion");
    }

    /** Returns the generation; 0 if there is none. */
    public long generation() {
        return json.number("generation", 0);
    }

    /** Returns when the object was made; the epoch if it has not been stored. */
    public Instant creationTimestamp() {
        return time("creationTimestamp").orElse(Instant.EPOCH);
    }

    /** Returns when the object is due to go, if it has been deleted. */
    public Optional<Instant> deletionTimestamp() {
        return time("deletionTimestamp");
    }

    /** Returns whether the object has been deleted and is not yet gone. */
    public boolean isDeleting() {
        return json.get("deletionTimestamp") instanceof Json.Text;
    }

    /** Returns the labels, sorted. */
    public Map<String, String> labels() {
        return strings("labels");
    }

    /** Returns one label. */
    public Optional<String> label(String key) {
        return entry("labels", key);
    }

    /** Returns the annotations, sorted. */
    public Map<String, String> annotations() {
        return strings("annotations");
    }

    /** Returns one annotation. */
    public Optional<String> annotation(String key) {
        return entry("annotations", key);
    }

    /** Returns the finalizers. */
    public List<String> finalizers() {
        return json.array("finalizers").strings();
    }

    /** Returns all owners. */
    public List<OwnerReference> owners() {
        return json.array("ownerReferences").objects().stream()
                .map(OwnerReference::read)
                .toList();
    }

    /** Returns the owner that controls the object. */
    public Optional<OwnerReference> controller() {
        for (Json owner : json.array("ownerReferences")) {
            if (owner instanceof JsonObject reference && reference.isTrue("controller")) {
                return Optional.of(OwnerReference.read(reference));
            }
        }
        return Optional.empty();
    }

    /** Returns whether {@code owner} controls the object. An earlier owner of the same name does not. */
    public boolean isControlledBy(Metadata owner) {
        return controller()
                .filter(reference -> reference.uid().equals(owner.uid()))
                .isPresent();
    }

    /** Returns a copy with this name. */
    public Metadata withName(String name) {
        return new Metadata(json.with("name", name));
    }

    /** Returns a copy in this namespace; in none if it is empty. */
    public Metadata withNamespace(String namespace) {
        return new Metadata(namespace.isEmpty() ? json.without("namespace") : json.with("namespace", namespace));
    }

    /** Returns a copy with the label set, or removed if the value is null. */
    public Metadata withLabel(String key, @Nullable String value) {
        return withEntry("labels", key, value);
    }

    /** Returns a copy with these labels added to its own. */
    public Metadata withLabels(Map<String, String> labels) {
        return withEntries("labels", labels);
    }

    /** Returns a copy with the annotation set, or removed if the value is null. */
    public Metadata withAnnotation(String key, @Nullable String value) {
        return withEntry("annotations", key, value);
    }

    /** Returns a copy with these annotations added to its own. */
    public Metadata withAnnotations(Map<String, String> annotations) {
        return withEntries("annotations", annotations);
    }

    /** Returns a copy that has the finalizer. */
    public Metadata withFinalizer(String finalizer) {
        return finalizers().contains(finalizer)
                ? this
                : withList("finalizers", json.array("finalizers").plus(Json.of(finalizer)));
    }

    /** Returns a copy that lacks the finalizer. */
    public Metadata withoutFinalizer(String finalizer) {
        return withList("finalizers", json.array("finalizers").filter(entry -> !entry.equals(Json.of(finalizer))));
    }

    /** Returns a copy with this owner, in place of any reference to the same UID. */
    public Metadata withOwner(OwnerReference owner) {
        return owners().contains(owner)
                ? this
                : withList("ownerReferences", ownersOtherThan(owner.uid()).plus(owner.write()));
    }

    /** Returns a copy that does not refer to the owner with this UID. */
    public Metadata withoutOwner(String uid) {
        return withList("ownerReferences", ownersOtherThan(uid));
    }

    private JsonArray ownersOtherThan(String uid) {
        return json.array("ownerReferences")
                .filter(entry -> !(entry instanceof JsonObject owner
                        && owner.string("uid").equals(uid)));
    }

    private Optional<Instant> time(String field) {
        return json.get(field) instanceof Json.Text text
                ? Optional.of(Codec.decode(text, Instant.class))
                : Optional.empty();
    }

    private Optional<String> entry(String field, String key) {
        return json.object(field).get(key) instanceof Json.Text text ? Optional.of(text.value()) : Optional.empty();
    }

    private Map<String, String> strings(String field) {
        JsonObject entries = json.object(field);
        Map<String, String> strings = new LinkedHashMap<>();
        entries.keys().forEach(key -> strings.put(key, entries.string(key)));
        return Collections.unmodifiableMap(strings);
    }

    private Metadata withEntries(String field, Map<String, String> entries) {
        Metadata result = this;
        for (Map.Entry<String, String> entry : entries.entrySet()) {
            result = result.withEntry(field, entry.getKey(), entry.getValue());
        }
        return result;
    }

    private Metadata withEntry(String field, String key, @Nullable String value) {
        JsonObject entries = json.object(field).with(key, value == null ? null : Json.of(value));
        return entries.equals(json.object(field))
                ? this
                : new Metadata(json.with(field, entries.isEmpty() ? null : entries));
    }

    private Metadata withList(String field, JsonArray entries) {
        return entries.equals(json.array(field))
                ? this
                : new Metadata(json.with(field, entries.isEmpty() ? null : entries));
    }
}
