package io.windlass.testkit.fake;

import io.windlass.client.ApiException;
import io.windlass.client.Request;
import io.windlass.client.Verb;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.OwnerReference;
import io.windlass.time.Scheduler;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The built-in controllers that deletion needs: the garbage collector, and those that empty a namespace and establish
 * or empty a custom kind. Each object that a change concerns is looked at in a task of its own.
 */
final class ControllerManager {
    private static final String WRITER = "garbage-collector";
    private static final Duration RETRY = Duration.ofSeconds(1);
    private static final String DEFINITIONS = Kinds.CUSTOM_RESOURCE_DEFINITION.toString();

    private final ApiServer server;
    private final Scheduler scheduler;
    private final Map<String, Place> placeByUid = new HashMap<>();
    private final Map<String, Set<Place>> dependentsByUid = new HashMap<>();
    private final Set<Place> queued = new HashSet<>();
    private Duration delay = Duration.ZERO;

    private record Place(Catalog.Served kind, ObjectKey key) {}

    ControllerManager(ApiServer server, Scheduler scheduler) {
        this.server = server;
        this.scheduler = scheduler;
    }

    void delayBy(Duration length) {
        delay = length;
    }

    void changed(Storage.Revision revision) {
        Metadata metadata = Metadata.of(revision.latest());
        Place place = new Place(revision.kind(), metadata.key());
        List<OwnerReference> oldOwners = owners(revision.before());
        List<OwnerReference> newOwners = owners(revision.after());
        if (!oldOwners.equals(newOwners)) {
            oldOwners.forEach(owner -> dependents(owner.uid()).remove(place));
            newOwners.forEach(owner -> dependents(owner.uid()).add(place));
            oldOwners.forEach(owner -> wakeIfDeleting(placeByUid.get(owner.uid())));
        }
        if (revision.after() == null) {
            placeByUid.remove(metadata.uid());
            wakeIfDeleting(clusterScoped("namespaces", metadata.namespace()));
            wakeIfDeleting(clusterScoped(DEFINITIONS, revision.kind().name()));
        } else {
            placeByUid.put(metadata.uid(), place);
            if (metadata.isDeleting() || !oldOwners.equals(newOwners) || isDefinition(place)) {
                wake(place, delay);
            }
        }
        if (revision.after() == null || metadata.isDeleting()) {
            dependents(metadata.uid()).forEach(dependent -> wake(dependent, delay));
        }
    }

    private void wakeIfDeleting(@Nullable Place place) {
        if (place != null && metadataAt(place).isDeleting()) {
            wake(place, delay);
        }
    }

    private void wake(Place place, Duration after) {
        if (queued.add(place)) {
            scheduler.schedule(after, () -> {
                queued.remove(place);
                JsonObject object = objectAt(place);
                try {
                    if (object != null) {
                        tend(place, object);
                    }
                } catch (ApiException refusedByAdmission) {
                    wake(place, RETRY);
                }
            });
        }
    }

    private void tend(Place place, JsonObject object) {
        Metadata metadata = Metadata.of(object);
        if (!metadata.isDeleting()) {
            if (isDefinition(place)
                    && object.object("status").array("conditions").isEmpty()) {
                replace(place, object, established(object));
            }
            collect(place, metadata);
        } else if (metadata.finalizers().contains(Deletions.ORPHAN)) {
            List.copyOf(dependents(metadata.uid()))
                    .forEach(dependent -> edit(dependent, its -> its.withoutOwner(metadata.uid())));
            edit(place, its -> its.withoutFinalizer(Deletions.ORPHAN));
        } else if (metadata.finalizers().contains(Deletions.FOREGROUND)) {
            // Those that do not block it are deleted too, so they are looked at before it can go.
            List.copyOf(dependents(metadata.uid())).forEach(dependent -> collect(dependent, metadataAt(dependent)));
            if (dependents(metadata.uid()).stream().noneMatch(dependent -> blocks(dependent, metadata))) {
                edit(place, its -> its.withoutFinalizer(Deletions.FOREGROUND));
            }
        } else if (isDefinition(place) && empty(content -> content.kind().name().equals(metadata.name()))) {
            edit(place, its -> its.withoutFinalizer(KindRules.CRD_CLEANUP));
        } else if (place.kind().is(Kinds.NAMESPACE)
                && empty(content -> content.key().namespace().equals(metadata.name()))) {
            replace(place, object, object.edit("spec", spec -> spec.without("finalizers")));
        }
    }

    /** Deletes an object whose owners have all gone or wait for it, and otherwise drops its references to those. */
    private void collect(Place place, Metadata metadata) {
        List<OwnerReference> owners = metadata.owners();
        List<OwnerReference> lost =
                owners.stream().filter(owner -> !isSolid(owner, place)).toList();
        if (lost.isEmpty() || metadata.isDeleting()) {
            return;
        }
        if (lost.size() < owners.size()) {
            lost.forEach(owner -> edit(place, its -> its.withoutOwner(owner.uid())));
            return;
        }
        boolean isAwaited = lost.stream().anyMatch(owner -> placeByUid.containsKey(owner.uid()));
        delete(place, isAwaited && !dependents(metadata.uid()).isEmpty() ? "Foreground" : "");
    }

    private boolean isSolid(OwnerReference owner, Place dependent) {
        Place place = placeByUid.get(owner.uid());
        if (place == null) {
            // The real collector cannot look up an owner of an unknown kind, or a namespaced one from outside.
            return server.catalog
                    .of(owner.apiVersion(), owner.kind())
                    .map(kind ->
                            kind.type().namespaced() && !dependent.kind().type().namespaced())
                    .orElse(true);
        }
        Metadata metadata = metadataAt(place);
        String namespace = dependent.key().namespace();
        boolean isElsewhere =
                !namespace.isEmpty() && !metadata.namespace().isEmpty() && !namespace.equals(metadata.namespace());
        return !isElsewhere && !(metadata.isDeleting() && metadata.finalizers().contains(Deletions.FOREGROUND));
    }

    private boolean blocks(Place dependent, Metadata owner) {
        return metadataAt(dependent).owners().stream()
                .anyMatch(reference ->
                        reference.blockOwnerDeletion() && reference.uid().equals(owner.uid()));
    }

    /** Deletes what passes the test, and returns whether there was nothing. */
    private boolean empty(Predicate<Place> inside) {
        List<Place> contents = placeByUid.values().stream()
                .filter(inside)
                .sorted(Comparator.comparing((Place place) -> place.kind().name())
                        .thenComparing(Place::key))
                .toList();
        contents.stream().filter(place -> !metadataAt(place).isDeleting()).forEach(place -> delete(place, ""));
        return contents.isEmpty();
    }

    private static JsonObject established(JsonObject definition) {
        List<JsonObject> conditions = Stream.of("NamesAccepted", "Established")
                .map(type -> JsonObject.EMPTY.with("type", type).with("status", "True"))
                .toList();
        return definition.edit(
                "status",
                status -> status.with("conditions", JsonArray.of(conditions))
                        .with("acceptedNames", definition.object("spec", "names")));
    }

    private void delete(Place place, String policy) {
        Request request = place.kind().request(Verb.DELETE, place.key());
        JsonObject unused = server.send(WRITER, request.withBody(JsonObject.EMPTY.with("propagationPolicy", policy)));
    }

    private void edit(Place place, UnaryOperator<Metadata> change) {
        JsonObject object = objectAt(place);
        if (object != null) {
            replace(
                    place,
                    object,
                    object.with("metadata", change.apply(Metadata.of(object)).json()));
        }
    }

    private void replace(Place place, JsonObject object, JsonObject changed) {
        if (!changed.equals(object)) {
            server.registry.store(place.kind(), object, changed);
            server.log(WRITER, place.kind().request(Verb.UPDATE, place.key()), object, objectAt(place));
        }
    }

    private @Nullable Place clusterScoped(String kind, String name) {
        JsonObject object = server.storage.get(kind, ObjectKey.named(name));
        return object == null ? null : placeByUid.get(Metadata.of(object).uid());
    }

    private static boolean isDefinition(Place place) {
        return place.kind().name().equals(DEFINITIONS);
    }

    private Set<Place> dependents(String uid) {
        return dependentsByUid.computeIfAbsent(uid, unused -> new LinkedHashSet<>());
    }

    private @Nullable JsonObject objectAt(Place place) {
        return server.storage.get(place.kind().name(), place.key());
    }

    private Metadata metadataAt(Place place) {
        JsonObject object = objectAt(place);
        return object == null ? Metadata.EMPTY : Metadata.of(object);
    }

    private static List<OwnerReference> owners(@Nullable JsonObject object) {
        return object == null ? List.of() : Metadata.of(object).owners();
    }
}
