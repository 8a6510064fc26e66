package io.windlass.kubevirt.cdi;

import io.windlass.json.Amount;
import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.json.JsonView;
import java.util.List;
import java.util.Optional;

/** The spec of a PersistentVolumeClaim, as a view that loses no field. */
public record ClaimSpec(JsonObject json) implements JsonView {
    public static final ClaimSpec EMPTY = new ClaimSpec(JsonObject.EMPTY);
    public static final String BLOCK = "Block";
    public static final String FILESYSTEM = "Filesystem";

    /** Returns the access modes. */
    public List<String> accessModes() {
        return json.array("accessModes").strings();
    }

    /** Returns the volume mode; empty if it is unset. */
    public String volumeMode() {
        return json.string("volumeMode");
    }

    /** Returns whether the volume is a raw device. */
    public boolean isBlock() {
        return volumeMode().equals(BLOCK);
    }

    /** Returns the class. An absent one asks for the default, and an empty name for none. */
    public Optional<String> storageClassName() {
        return json.get("storageClassName") instanceof Json.Text name ? Optional.of(name.value()) : Optional.empty();
    }

    /** Returns the volume that the claim is bound to or asks for; empty if there is none. */
    public String volumeName() {
        return json.string("volumeName");
    }

    /**
     * Returns the requested size.
     *
     * @throws IllegalArgumentException if it is not a quantity
     */
    public Optional<Amount> request() {
        Json size = json.object("resources", "requests").get("storage");
        if (size instanceof Json.Numeric number) {
            return Optional.of(Amount.parse(number.literal()));
        }
        return size instanceof Json.Text text ? Optional.of(Amount.parse(text.value())) : Optional.empty();
    }

    /** Returns a copy with these access modes. */
    public ClaimSpec withAccessModes(List<String> modes) {
        return new ClaimSpec(json.with("accessModes", JsonArray.ofStrings(modes)));
    }

    /** Returns a copy with this volume mode. */
    public ClaimSpec withVolumeMode(String mode) {
        return new ClaimSpec(json.with("volumeMode", mode));
    }

    /** Returns a copy with this class. */
    public ClaimSpec withStorageClassName(String name) {
        return new ClaimSpec(json.with("storageClassName", name));
    }

    /** Returns a copy that requests this size. */
    public ClaimSpec withRequest(Amount size) {
        return new ClaimSpec(json.edit(
                "resources", resources -> resources.edit("requests", asked -> asked.with("storage", size.toString()))));
    }
}
