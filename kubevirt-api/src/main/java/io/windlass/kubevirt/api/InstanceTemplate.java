package io.windlass.kubevirt.api;

import io.windlass.json.JsonObject;
import io.windlass.json.JsonView;
import io.windlass.resource.Metadata;

/** What a machine or a replica set makes its instances from. */
public record InstanceTemplate(JsonObject json) implements JsonView {
    /** Returns the instances' metadata. */
    public Metadata metadata() {
        return Metadata.of(json);
    }

    /** Returns the instances' spec. */
    public InstanceSpec spec() {
        return new InstanceSpec(json.object("spec"));
    }
}
