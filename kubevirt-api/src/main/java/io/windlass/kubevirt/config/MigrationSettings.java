package io.windlass.kubevirt.config;

import static java.util.Objects.requireNonNullElse;

import io.windlass.json.Amount;
import io.windlass.json.Codec;
import io.windlass.json.Json;
import io.windlass.json.JsonObject;
import io.windlass.json.JsonView;

/** The cluster's {@code migrations} settings, with the defaults filled in. */
public record MigrationSettings(JsonObject json) implements JsonView {
    /** Returns how many migrations may run at once. */
    public int parallelMigrationsPerCluster() {
        return count("parallelMigrationsPerCluster");
    }

    /** Returns how many migrations may leave one node at once. */
    public int parallelOutboundMigrationsPerNode() {
        return count("parallelOutboundMigrationsPerNode");
    }

    private int count(String field) {
        return (int) Math.min(json.number(field, 0), Integer.MAX_VALUE);
    }

    /** Returns the key of the taint that empties a node. */
    public String nodeDrainTaintKey() {
        return json.string("nodeDrainTaintKey");
    }

    /** Returns whether a target pod takes the SELinux level of its source. */
    public boolean matchSELinuxLevelOnMigration() {
        return !Json.Literal.FALSE.equals(json.get("matchSELinuxLevelOnMigration"));
    }

    /** Returns the settings as an instance's {@code migrationConfiguration}, with all that virt-handler dereferences. */
    public JsonObject forHandler() {
        JsonObject whole = json.has("allowWorkloadDisruption")
                ? json
                : json.with("allowWorkloadDisruption", json.isTrue("allowPostCopy"));
        Json bandwidth = requireNonNullElse(json.get("bandwidthPerMigration"), Json.of(0));
        return whole.with(
                "bandwidthPerMigration", Codec.decode(bandwidth, Amount.class).toString());
    }
}
