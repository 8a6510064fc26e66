package io.windlass.testkit.simulation;

import io.windlass.json.Edits;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.fake.FakeCluster;
import io.windlass.testkit.fake.Write;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Remembers what the steps have made, so that one of those objects can be deleted and made again. */
final class Recreations {
    private final World world;
    private final List<Kind<?>> reconciled;
    private final Map<String, Manifest> byUid = new LinkedHashMap<>();

    private record Manifest(Kind<JsonObject> kind, JsonObject object) {}

    Recreations(World world, List<Kind<?>> reconciled) {
        this.world = world;
        this.reconciled = reconciled;
    }

    void observe(Write write) {
        JsonObject after = write.after().orElse(null);
        if (after == null || Metadata.of(after).isDeleting()) {
            write.before().ifPresent(before -> byUid.remove(Metadata.of(before).uid()));
        } else if (write.writer().equals(FakeCluster.TEST)) {
            Metadata metadata = Metadata.of(after);
            if (write.before().isEmpty() && metadata.owners().isEmpty()) {
                reconciled.stream()
                        .filter(write::is)
                        .findFirst()
                        .ifPresent(kind -> byUid.put(metadata.uid(), new Manifest(kind.raw(), after)));
            }
            byUid.computeIfPresent(
                    metadata.uid(), (uid, known) -> edited(known, write.before().orElse(after), after));
        }
    }

    /** Returns the items to put into the script here; usually none. */
    List<Script.Item> draw() {
        Plan.Strike strike = byUid.isEmpty() ? null : world.strike("between steps", 2, List.of(Fault.RECREATION));
        if (strike == null) {
            return List.of();
        }
        Manifest manifest =
                List.copyOf(byUid.values()).get((int) (strike.length().toMillis() % byUid.size()));
        Kind<JsonObject> kind = manifest.kind();
        ObjectKey key = ObjectKey.of(manifest.object());
        String name = kind.resource().kind() + " " + key;
        JsonObject fresh = manifest.object()
                .edit(
                        "metadata",
                        metadata -> metadata.without("uid")
                                .without("creationTimestamp")
                                .without("generation"));
        return List.of(
                new Script.Act(
                        name + " is deleted", () -> world.cluster.client().delete(kind, key)),
                new Script.Wait(
                        name + " is gone", () -> world.cluster.find(kind, key).isEmpty()),
                new Script.Act(name + " is made again", () -> world.cluster.put(kind, fresh)));
    }

    /** Takes over what a step changed, but nothing that a controller has added, nor any status. */
    private static Manifest edited(Manifest known, JsonObject before, JsonObject after) {
        return new Manifest(
                known.kind(),
                Edits.carryOver(known.object(), before, after)
                        .with("status", known.object().get("status")));
    }
}
