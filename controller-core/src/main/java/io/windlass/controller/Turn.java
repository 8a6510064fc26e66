package io.windlass.controller;

import static java.util.Objects.requireNonNull;

import io.windlass.client.Fence;
import io.windlass.events.Event;
import io.windlass.internal.ControllerMetrics;
import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.UndecodableException;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives one key its turn: settles its earlier writes, and calls the handler for the stage that its object is at. */
final class Turn<T> {
    private static final Logger LOG = LoggerFactory.getLogger(Controller.class);

    private final Definition<T> definition;
    private final Caches caches;
    private final Services services;
    private final UnknownWrites unknown;
    private final ControllerMetrics metrics;

    Turn(Definition<T> definition, Caches caches, Services services, UnknownWrites unknown, ControllerMetrics metrics) {
        this.definition = definition;
        this.caches = caches;
        this.services = services;
        this.unknown = unknown;
        this.metrics = metrics;
    }

    Attempt take(ObjectKey key, Fence term) {
        try {
            if (definition.handlers().gone() == null
                    && caches.store(definition.kind()).get(key) == null) {
                unknown.forget(key);
            }
            Optional<Duration> held = unknown.hold(key);
            if (held.isPresent() && held.get().compareTo(Duration.ZERO) > 0) {
                return new Attempt.Held(unknown.describe(key));
            }
            if (held.isPresent()) {
                unknown.settle(key);
            }
            // Read only now: the cache is sure to show the key's writes once they are settled.
            JsonObject object = caches.store(definition.kind()).get(key);
            WritePath path = unknown.pathFor(key, term);
            return object == null ? gone(path) : present(object, path);
        } catch (Exception e) {
            if (e instanceof UndecodableException) {
                metrics.undecodable();
            }
            return new Attempt.Threw(e);
        }
    }

    private Attempt gone(WritePath path) throws Exception {
        Reconciler<ObjectKey> handler = definition.handlers().gone();
        if (handler == null) {
            return new Attempt.Skipped("it does not exist");
        }
        if (services.informers().watching(definition.kind().resource(), path.key()) == null) {
            return new Attempt.Skipped("its cache does not cover it, so it may well exist");
        }
        return returned(handler.reconcile(
                path.key(), new Context<>(definition.forAbsentObjects(handler), caches, services, path, null)));
    }

    private Attempt present(JsonObject stored, WritePath path) throws Exception {
        Metadata metadata = Metadata.of(stored);
        T object;
        try {
            object = definition.kind().decode(stored);
        } catch (UndecodableException e) {
            // Only an edit can mend it, and an edit wakes the key.
            String problem = String.valueOf(e.getMessage());
            LOG.warn("{}: {}", definition.name(), problem);
            metrics.undecodable();
            services.events()
                    .record(definition.name(), definition.kind(), metadata, Event.warning("Undecodable", problem));
            return new Attempt.Skipped(problem);
        }
        Context<T> context = new Context<>(definition, caches, services, path, stored);
        return metadata.isDeleting() ? deleting(object, metadata, context) : live(object, metadata, context);
    }

    private Attempt live(T object, Metadata metadata, Context<T> context) throws Exception {
        String finalizer = definition.handlers().finalizer();
        if (finalizer.isEmpty() || metadata.finalizers().contains(finalizer)) {
            return returned(definition.handlers().live().reconcile(object, context));
        }
        context.editOwnMetadata(own -> own.withFinalizer(finalizer));
        return returned(definition.handlers().live().reconcile(context.current(), context));
    }

    private Attempt deleting(T object, Metadata metadata, Context<T> context) throws Exception {
        String finalizer = definition.handlers().finalizer();
        Reconciler<T> handler = definition.handlers().deleting();
        if (handler == null || (!finalizer.isEmpty() && !metadata.finalizers().contains(finalizer))) {
            return new Attempt.Skipped("it is being deleted");
        }
        Result result = handler.reconcile(object, context);
        if (!finalizer.isEmpty() && result instanceof Result.Done) {
            context.editOwnMetadata(own -> own.withoutFinalizer(finalizer));
        }
        return returned(result);
    }

    private static Attempt returned(Result result) {
        return new Attempt.Returned(requireNonNull(result, "the reconciler returned null; return Result.done()"));
    }
}
