package io.windlass.operator.lifecycle;

import io.windlass.client.Patch;
import io.windlass.controller.Context;
import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.operator.inventory.Hooks;
import io.windlass.operator.inventory.ManagedKinds;
import io.windlass.operator.inventory.Marks;
import io.windlass.operator.inventory.Release;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.util.ArrayList;
import java.util.List;

/** What has to happen to the objects that upstream's operator wrote last. */
final class Takeover {
    private Takeover() {}

    static boolean isUpstreams(JsonObject stored) {
        return Metadata.of(stored).annotation(Marks.UPSTREAM).isPresent();
    }

    /** Upstream's hook refuses every edit of the resource once upstream's operator has stopped, even a finalizer. */
    static void dismissUpstreamGuard(Context<?> context) {
        context.get(Kinds.VALIDATING_WEBHOOK_CONFIGURATION.raw(), ObjectKey.named(Hooks.GUARD))
                .filter(Takeover::isUpstreams)
                .ifPresent(guard ->
                        new Removals(context).delete(guard, "it calls upstream's operator, which has stopped"));
    }

    /** Upstream's definitions of the same release know every field, and check more than ours. They stay as they are. */
    static boolean keepsDefinition(JsonObject stored) {
        return isUpstreams(stored)
                && Metadata.of(stored)
                        .annotation(Marks.VERSION)
                        .filter(Release::isSupported)
                        .isPresent();
    }

    /** Returns our definition with the versions that only the stored one has, in which objects may still be stored. */
    static JsonObject widened(JsonObject wanted, JsonObject stored) {
        List<JsonObject> versions =
                new ArrayList<>(wanted.object("spec").array("versions").objects());
        List<String> ours =
                versions.stream().map(version -> version.string("name")).toList();
        stored.object("spec").array("versions").objects().stream()
                .filter(version -> !ours.contains(version.string("name")))
                .forEach(version -> versions.add(version.with("storage", false)));
        return wanted.edit("spec", spec -> spec.with("versions", JsonArray.of(versions)));
    }

    /**
     * Makes the server forget who wrote which field. Otherwise upstream's operator would stay a co-owner of each, and
     * none could be dropped later: a placement that the user lifts would never go. The list of owners may not be
     * empty, or the server would invent one for all fields.
     */
    static void disown(Context<?> context, JsonObject stored) {
        JsonObject annotation = JsonObject.EMPTY.with("f:" + Marks.IDENTIFIER, JsonObject.EMPTY);
        JsonObject owner = JsonObject.EMPTY
                .with("manager", KubeVirtController.NAME)
                .with("operation", "Apply")
                .with("apiVersion", stored.string("apiVersion"))
                .with("fieldsType", "FieldsV1")
                .edit(
                        "fieldsV1",
                        fields -> fields.with("f:metadata", JsonObject.EMPTY.with("f:annotations", annotation)));
        JsonObject metadata = JsonObject.EMPTY
                .with("managedFields", JsonArray.of(owner))
                .with("annotations", JsonObject.EMPTY.with(Marks.UPSTREAM, Json.Literal.NULL));
        context.patch(ManagedKinds.of(stored), stored, Patch.merge(JsonObject.EMPTY.with("metadata", metadata)));
    }
}
