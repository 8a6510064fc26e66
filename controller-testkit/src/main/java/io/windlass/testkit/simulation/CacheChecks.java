package io.windlass.testkit.simulation;

import io.windlass.cache.Informer;
import io.windlass.client.Request;
import io.windlass.health.CacheHealth;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Compares a replica's caches with the cluster. */
final class CacheChecks {
    private CacheChecks() {}

    /**
     * Checks, once the current task has ended, that the replica's cache shows a write that was just acknowledged.
     *
     * @param before the stored object before the write
     * @param after the stored object just after it
     */
    static void expect(
            World world, Replica replica, Informer cache, Optional<JsonObject> before, Optional<JsonObject> after) {
        ObjectKey key = after.or(() -> before).map(ObjectKey::of).orElse(null);
        if (key == null) {
            return;
        }
        replica.host().whenTaskEnds(() -> {
            JsonObject cached = cache.store().get(key);
            boolean isBehind;
            if (after.isEmpty()) {
                isBehind = cached != null && uid(cached).equals(uid(before.orElseThrow()));
            } else if (cached != null) {
                isBehind = version(cached) < version(after.get());
            } else {
                isBehind = holds(cache, after.get()) && after.equals(world.cluster.find(cache.kind(), key));
            }
            if (isBehind && cache.stateIn(key.namespace()) == CacheHealth.State.SYNCED) {
                world.fail(new Breach(
                        Check.CACHES_ARE_TRUE,
                        replica.host().name() + " does not see its own write to " + cache.kind() + " " + key));
            }
        });
    }

    /** Returns the cache that must show the request's effect, if there is one. */
    static Optional<Informer> showing(Replica replica, Request request) {
        // After a write to any other subresource the cache needs a read, which may fail and then holds the key.
        boolean answersWithObject =
                request.subresource().isEmpty() || request.subresource().equals("status");
        return replica.manager().informers().stream()
                .filter(cache -> cache.kind().resource().equals(request.type()))
                .filter(cache -> answersWithObject
                        && !request.isDryRun()
                        && cache.stateIn(request.key().namespace()) == CacheHealth.State.SYNCED)
                .findFirst();
    }

    static Optional<Breach> atRest(World world, Replica replica) {
        for (Informer cache : replica.manager().informers()) {
            ResourceType type = cache.kind().resource();
            if (!cache.hasStarted() || type.equals(Kinds.LEASE.resource()) || type.equals(Kinds.EVENT.resource())) {
                continue;
            }
            List<String> cached = versions(cache.store().list().stream());
            List<String> stored =
                    versions(world.cluster.list(cache.kind()).stream().filter(object -> holds(cache, object)));
            if (!cached.equals(stored)) {
                return Optional.of(new Breach(
                        Check.CACHES_ARE_TRUE,
                        replica.host().name() + " has the " + type + " " + cached + ", and the cluster has " + stored));
            }
        }
        return Optional.empty();
    }

    private static boolean holds(Informer cache, JsonObject object) {
        return cache.options().matches(object) && cache.covers(ObjectKey.of(object));
    }

    private static List<String> versions(Stream<JsonObject> objects) {
        return objects.map(object -> ObjectKey.of(object) + "@" + version(object))
                .toList();
    }

    private static String uid(JsonObject object) {
        return Metadata.of(object).uid();
    }

    private static long version(JsonObject object) {
        return Long.parseLong(Metadata.of(object).resourceVersion());
    }
}
