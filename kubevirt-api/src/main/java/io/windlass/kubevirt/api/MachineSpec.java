package io.windlass.kubevirt.api;

import io.windlass.json.JsonObject;
import io.windlass.json.JsonView;
import java.util.List;
import java.util.Optional;

/** What a machine is made of and when it runs, exactly as it is stored. */
public record MachineSpec(JsonObject json) implements JsonView {
    /** Returns what its instances are made from. */
    public InstanceTemplate template() {
        return new InstanceTemplate(json.object("template"));
    }

    /** Returns the DataVolumes that belong to the machine, each with metadata and a spec. */
    public List<JsonObject> dataVolumeTemplates() {
        return json.array("dataVolumeTemplates").objects();
    }

    /**
     * Returns the strategy, for which the older {@code running} stands as Always or Halted. It is empty if both are
     * set, or the strategy is not a known one.
     */
    public Optional<RunStrategy> runStrategy() {
        if (json.string("runStrategy").isEmpty()) {
            return Optional.of(json.isTrue("running") ? RunStrategy.ALWAYS : RunStrategy.HALTED);
        }
        return json.has("running") ? Optional.empty() : RunStrategy.of(json.string("runStrategy"));
    }

    /** Returns a copy that always runs, and says so by whichever of the two fields this one uses. */
    public MachineSpec alwaysRunning() {
        return new MachineSpec(
                json.has("runStrategy")
                        ? json.with("runStrategy", RunStrategy.ALWAYS.toString())
                        : json.with("running", true));
    }

    /** Returns a copy whose template has this spec. */
    public MachineSpec withInstanceSpec(InstanceSpec spec) {
        return new MachineSpec(json.edit("template", template -> template.with("spec", spec.json())));
    }
}
