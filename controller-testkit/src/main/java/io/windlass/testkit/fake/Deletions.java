package io.windlass.testkit.fake;

import io.windlass.client.ApiException;
import io.windlass.client.Request;
import io.windlass.json.Codec;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.time.Scheduler;
import java.time.Instant;

/** Deletes an object, or marks it as being deleted if a finalizer or a grace period holds it. */
final class Deletions {
    static final String FOREGROUND = "foregroundDeletion";
    static final String ORPHAN = "orphan";

    private final Storage storage;
    private final Registry registry;
    private final Scheduler scheduler;

    Deletions(Storage storage, Registry registry, Scheduler scheduler) {
        this.storage = storage;
        this.registry = registry;
        this.scheduler = scheduler;
    }

    static ApiException otherUid(Request request, String wanted, String stored) {
        return Refusals.conflict(
                request, "Precondition failed: UID in precondition: " + wanted + ", UID in object meta: " + stored);
    }

    JsonObject delete(Catalog.Served kind, Request request, JsonObject stored, JsonObject options) {
        Metadata metadata = Metadata.of(stored);
        checkPreconditions(request, metadata, options.object("preconditions"));
        JsonObject unused = registry.admitted(kind, request, stored, stored);
        JsonObject marked = marked(kind, stored, options);
        if (!KindRules.isReleased(marked)) {
            return request.isDryRun() ? marked : registry.store(kind, stored, marked);
        }
        JsonObject last = stored;
        if (!request.isDryRun()) {
            if (kind.is(Kinds.POD) && !marked.equals(stored)) {
                // Even a pod that goes at once is first stored with its deletion timestamp.
                last = storage.put(kind, marked);
            }
            last = storage.remove(kind, ObjectKey.of(last));
        }
        return KindRules.isReturnedWhenDeleted(kind) ? last : success(kind, metadata);
    }

    static JsonObject success(Catalog.Served kind, Metadata metadata) {
        return JsonObject.EMPTY
                .with("apiVersion", "v1")
                .with("kind", "Status")
                .with("status", "Success")
                .edit(
                        "details",
                        details -> details.with("name", metadata.name())
                                .with("kind", kind.type().plural())
                                .with("uid", metadata.uid()));
    }

    private static void checkPreconditions(Request request, Metadata stored, JsonObject required) {
        if (required.has("uid") && !required.string("uid").equals(stored.uid())) {
            throw otherUid(request, required.string("uid"), stored.uid());
        }
        if (required.has("resourceVersion")
                && !required.string("resourceVersion").equals(stored.resourceVersion())) {
            throw Refusals.conflict(request, "the ResourceVersion in the precondition does not match the stored one");
        }
    }

    private JsonObject marked(Catalog.Served kind, JsonObject stored, JsonObject options) {
        Metadata before = Metadata.of(stored);
        Metadata metadata = propagating(before, options.string("propagationPolicy"));
        long grace = KindRules.graceSeconds(kind, stored, options);
        if (before.isDeleting()) {
            long given = before.json().number("deletionGracePeriodSeconds", 0);
            // Only a shorter period that is asked for outright takes effect.
            long left = Math.min(given, options.number("gracePeriodSeconds", given));
            Instant began = before.deletionTimestamp().orElseThrow().minusSeconds(given);
            return given > 0 && left == given ? stored : stored.with("metadata", due(metadata, began, left));
        }
        if (kind.is(Kinds.CUSTOM_RESOURCE_DEFINITION)) {
            metadata = metadata.withFinalizer(KindRules.CRD_CLEANUP);
        }
        JsonObject json = due(metadata, scheduler.now(), grace);
        JsonObject marked = stored.with(
                "metadata", before.generation() > 0 ? json.with("generation", before.generation() + 1) : json);
        return kind.is(Kinds.NAMESPACE) ? marked.edit("status", status -> status.with("phase", "Terminating")) : marked;
    }

    private static JsonObject due(Metadata metadata, Instant began, long grace) {
        return metadata.json()
                .with("deletionTimestamp", Codec.encode(began.plusSeconds(grace)))
                .with("deletionGracePeriodSeconds", grace);
    }

    private static Metadata propagating(Metadata metadata, String policy) {
        return switch (policy) {
            case "Foreground" -> metadata.withoutFinalizer(ORPHAN).withFinalizer(FOREGROUND);
            case "Orphan" -> metadata.withoutFinalizer(FOREGROUND).withFinalizer(ORPHAN);
            case "Background" -> metadata.withoutFinalizer(FOREGROUND).withoutFinalizer(ORPHAN);
            default -> metadata;
        };
    }
}
