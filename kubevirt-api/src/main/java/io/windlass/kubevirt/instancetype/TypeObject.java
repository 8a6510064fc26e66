package io.windlass.kubevirt.instancetype;

import io.windlass.json.JsonObject;
import io.windlass.json.JsonView;
import io.windlass.kubevirt.k8s.ControllerRevision;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.Names;

/** An instance type or a preference, of either scope: the live object, or a VM's copy of it. */
public record TypeObject(JsonObject json) implements JsonView {
    private static final String LABEL = "instancetype.kubevirt.io/object-";

    public Metadata metadata() {
        return Metadata.of(json);
    }

    public JsonObject spec() {
        return json.object("spec");
    }

    /** Returns whether it is a copy in the API version that is read. Older ones had other fields. */
    public boolean isReadable() {
        return json.string("apiVersion").endsWith("/" + TypeRole.VERSION);
    }

    /** Returns the ControllerRevision that holds a VM's copy, with the name and labels that virt-api expects. */
    public ControllerRevision copyFor(Metadata vm, Kind<?> kind) {
        Metadata own = metadata();
        String name =
                String.join("-", vm.name(), own.name(), TypeRole.VERSION, own.uid(), Long.toString(own.generation()));
        Metadata metadata = Metadata.named(name.length() <= 253 ? name : Names.derived(vm.name(), name))
                .withLabel(LABEL + "kind", kind.resource().kind())
                .withLabel(LABEL + "name", own.name().length() <= 63 ? own.name() : null)
                .withLabel(LABEL + "uid", own.uid())
                .withLabel(LABEL + "generation", Long.toString(own.generation()))
                .withLabel(LABEL + "version", TypeRole.VERSION);
        JsonObject data = json.with("apiVersion", kind.resource().apiVersion())
                .with("kind", kind.resource().kind())
                .with(
                        "metadata",
                        own.json()
                                .without("labels")
                                .without("annotations")
                                .without("ownerReferences")
                                .without("finalizers"));
        return new ControllerRevision(metadata, 0, data);
    }

    /** Returns whether both would give a VM the same settings. */
    public boolean hasSpecOf(TypeObject other) {
        return json.object("spec").equals(other.json.object("spec"));
    }

    /** Returns whether the revision holds an instance type or a preference. */
    public static boolean isCopy(ControllerRevision revision) {
        return revision.metadata().label(LABEL + "kind").isPresent();
    }

    /** Returns whether the copy is labelled with the API version that is read today. */
    public static boolean hasCurrentVersion(ControllerRevision copy) {
        return copy.metadata()
                .label(LABEL + "version")
                .filter(TypeRole.VERSION::equals)
                .isPresent();
    }
}
