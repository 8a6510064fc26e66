package io.windlass.testkit.gallery;

import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.time.Instant;

/** The custom resource that the gallery's controllers look after. */
record Task(Metadata metadata, Status status) {
    static final Kind<Task> KIND = Kind.of("example.com/v1", "Task", "tasks", Task.class);
    static final Kind<JsonObject> PODS = Kinds.POD.raw();
    static final Kind<JsonObject> CONFIG_MAPS = Kinds.CONFIG_MAP.raw();

    record Status(String phase, Instant since) {
        Status(String phase) {
            this(phase, null);
        }
    }

    static Task named(String name) {
        return new Task(Metadata.named("default", name), null);
    }

    static ObjectKey key(String name) {
        return ObjectKey.of("default", name);
    }

    static JsonObject object(Metadata metadata) {
        return JsonObject.EMPTY.with("metadata", metadata.json());
    }

    static String phaseOf(JsonObject object) {
        return object.object("status").string("phase");
    }

    String phase() {
        return status == null ? "" : status.phase();
    }
}
