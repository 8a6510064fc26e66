package io.windlass.cache;

import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Longs;
import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;

/** Resource versions as numbers. Within a kind, kube-apiserver's rise with every write. */
final class Versions {
    private Versions() {}

    /** Returns 0 for a version that is not a number, as an aggregated server's may be. */
    static long parse(String version) {
        return requireNonNullElse(Longs.tryParse(version), 0L);
    }

    static long of(JsonObject object) {
        return parse(Metadata.of(object).resourceVersion());
    }
}
