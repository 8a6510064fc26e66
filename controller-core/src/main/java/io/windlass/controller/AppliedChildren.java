package io.windlass.controller;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;

/**
 * What one controller last applied to each object, and what the server made of it. Only the server knows its merge
 * rules, so an apply is left out only if neither side has changed since. Safe for any thread.
 */
final class AppliedChildren {
    /**
     * Bounds the entries for uncached objects, whose delete events never arrive. An evicted entry costs one more
     * apply.
     */
    private static final int REMEMBERED = 500_000;

    private final Cache<Name, Applied> applied =
            CacheBuilder.newBuilder().maximumSize(REMEMBERED).build();

    private record Name(ResourceType type, ObjectKey key) {}

    private record Applied(HashCode sent, String resourceVersion, HashCode stored) {}

    void note(ResourceType type, JsonObject sent, JsonObject stored) {
        Metadata metadata = Metadata.of(stored);
        applied.put(
                new Name(type, metadata.key()),
                new Applied(hash(sent), metadata.resourceVersion(), hashOutsideStatus(type, stored)));
    }

    /** Returns whether applying {@code wanted} would change nothing in {@code stored}, which must be whole. */
    boolean isSettled(ResourceType type, JsonObject wanted, JsonObject stored) {
        Metadata metadata = Metadata.of(stored);
        Applied last = applied.getIfPresent(new Name(type, metadata.key()));
        return last != null
                && last.sent().equals(hash(wanted))
                && (last.resourceVersion().equals(metadata.resourceVersion())
                        || last.stored().equals(hashOutsideStatus(type, stored)));
    }

    void forget(ResourceType type, ObjectKey key) {
        applied.invalidate(new Name(type, key));
    }

    private static HashCode hashOutsideStatus(ResourceType type, JsonObject stored) {
        JsonObject rest = type.statusSubresource() ? stored.without("status") : stored;
        return hash(rest.edit("metadata", metadata -> metadata.without("resourceVersion")));
    }

    private static HashCode hash(JsonObject object) {
        return Hashing.sha256().hashBytes(object.toString().getBytes(UTF_8));
    }
}
