package io.windlass.testkit.fake;

import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.time.Duration;

/** A controller for these tests: it keeps a secret beside each config map. */
final class Mirror {
    static final Kind<JsonObject> SOURCES = Kinds.CONFIG_MAP.raw();
    static final Kind<JsonObject> COPIES = Kinds.SECRET.raw();
    static final ObjectKey KEY = ObjectKey.of("default", "a");
    static final String SOURCE = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {word: abcd}}";
    static final Duration PERIOD = Duration.ofMillis(300);

    private Mirror() {}

    static void declare(Manager manager) {
        manager.controller(SOURCES).owns(COPIES).reconcile((source, context) -> {
            if (context.owned(COPIES).isEmpty()) {
                JsonObject name = Metadata.named(context.key().name()).json();
                context.create(COPIES, JsonObject.EMPTY.with("metadata", name).with("data", source.get("data")));
                context.record(Event.normal("Copied", "made the copy"));
            }
            return Result.after(PERIOD);
        });
    }
}
