package io.windlass.controller;

import static java.util.Objects.requireNonNull;

import io.windlass.client.ApiException;
import io.windlass.client.RefusedException;
import io.windlass.events.Event;
import io.windlass.internal.ControllerMetrics;
import io.windlass.internal.Safeguard;
import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.UndecodableException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.LongAdder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives one key its turn: settles its earlier writes, and calls the handler for the stage that its object is at. */
final class Turn<T> {
    private static final Logger LOG = LoggerFactory.getLogger(Controller.class);

    private final Definition<T> definition;
    private final Caches caches;
    private final Services services;
    private final UnknownWrites unknown;
    private final AppliedChildren applied;
    private final RepeatedCleanups cleanups;
    private final LazyCaches lazyCaches;
    private final ControllerMetrics metrics;
    private final FailureReports reports;
    private final LongAdder calls = new LongAdder();

    /** What one turn writes through, and which attempt of its key it is. */
    record Start(WritePath path, int attempt) {
        ObjectKey key() {
            return path.key();
        }
    }

    /** What a controller remembers from one turn to the next. */
    record Memory(UnknownWrites unknown, AppliedChildren applied, RepeatedCleanups cleanups, LazyCaches lazyCaches) {}

    Turn(Definition<T> definition, Caches caches, Services services, Memory memory, ControllerMetrics metrics) {
        this.definition = definition;
        this.caches = caches;
        this.services = services;
        this.unknown = memory.unknown();
        this.applied = memory.applied();
        this.cleanups = memory.cleanups();
        this.lazyCaches = memory.lazyCaches();
        this.metrics = metrics;
        this.reports = new FailureReports(services.scheduler());
    }

    long calls() {
        return calls.sum();
    }

    Attempt take(Start start) {
        try {
            return settleAndCall(start);
        } catch (Exception | Error e) {
            if (e instanceof Error error
                    && (error instanceof OutOfMemoryError || !services.keeps(Safeguard.ERRORS_ARE_RETRIED))) {
                throw error;
            }
            if (e instanceof UndecodableException) {
                metrics.undecodable();
            }
            if (!definition.handlers().finalizer().isEmpty() && !(e instanceof ApiException)) {
                cleanups.failed(start.key());
            }
            return new Attempt.Threw(e instanceof Exception exception ? exception : new ExecutionException(e));
        }
    }

    private Attempt settleAndCall(Start start) throws Exception {
        ObjectKey key = start.key();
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
        repeatCleanup(start);
        // Read after settle(), which puts the outcome of the key's earlier writes into the cache.
        JsonObject object = caches.store(definition.kind()).get(key);
        if (object == null) {
            reports.forget(key);
            return gone(start);
        }
        // Once the lazy caches are listed, the controller enqueues every key again.
        return lazyCaches.haveBeenListed()
                ? present(object, start)
                : new Attempt.Skipped("its caches are being listed");
    }

    private void repeatCleanup(Start start) throws Exception {
        JsonObject released = cleanups.due(start.key()).orElse(null);
        if (released == null) {
            return;
        }
        Context<T> context = new Context<>(definition, caches, services, start, applied, released);
        // If an object of this name exists again, the outside resource is now that object's and must stay.
        boolean hasNamesake = context.client()
                .get(definition.kind().raw(), start.key())
                .filter(stored ->
                        !Metadata.of(stored).uid().equals(Metadata.of(released).uid()))
                .isPresent();
        try {
            if (!hasNamesake) {
                Result unused = call(
                        requireNonNull(definition.handlers().deleting()),
                        definition.kind().decode(released),
                        context);
            }
        } catch (RefusedException e) {
            // A cleanup may write to its object, which has gone.
            if (!e.is(RefusedException.Reason.NOT_FOUND) && !e.is(RefusedException.Reason.CONFLICT)) {
                throw e;
            }
        }
        cleanups.forget(start.key());
    }

    private Attempt gone(Start start) throws Exception {
        Reconciler<ObjectKey> handler = definition.handlers().gone();
        if (handler == null) {
            return new Attempt.Skipped("it does not exist");
        }
        if (services.informers().watching(definition.kind().resource(), start.key()) == null) {
            return new Attempt.Skipped("its cache does not cover it, so it may well exist");
        }
        Context<ObjectKey> context =
                new Context<>(definition.forAbsentObjects(handler), caches, services, start, applied, null);
        return new Attempt.Returned(call(handler, start.key(), context));
    }

    private Attempt present(JsonObject stored, Start start) throws Exception {
        Metadata metadata = Metadata.of(stored);
        T object;
        try {
            object = definition.kind().decode(stored);
        } catch (UndecodableException e) {
            String problem =
                    e.getMessage() + (metadata.isDeleting() ? "; its deletion waits until that is mended" : "");
            LOG.warn("{}: {}", definition.name(), problem);
            metrics.undecodable();
            services.events()
                    .record(definition.name(), definition.kind(), metadata, Event.warning("Undecodable", problem));
            return new Attempt.Unreadable(problem);
        }
        Context<T> context = new Context<>(definition, caches, services, start, applied, stored);
        try {
            Attempt attempt =
                    metadata.isDeleting() ? deleting(object, stored, context) : live(object, metadata, context);
            reports.returned(attempt instanceof Attempt.Returned returned ? returned.result() : Result.done(), context);
            return attempt;
        } catch (Exception e) {
            reports.threw(e, context, definition.handlers().failed());
            throw e;
        }
    }

    private Attempt live(T object, Metadata metadata, Context<T> context) throws Exception {
        if (definition.predecessor().isPresent()) {
            InheritedChildren.adoptAll(definition, metadata, context);
        }
        String finalizer = definition.handlers().finalizer();
        if (finalizer.isEmpty() || heldBy(metadata).equals(List.of(finalizer))) {
            return new Attempt.Returned(call(definition.handlers().live(), object, context));
        }
        context.editOwnMetadata(own -> released(own).withFinalizer(finalizer));
        return new Attempt.Returned(call(definition.handlers().live(), context.current(), context));
    }

    private Attempt deleting(T object, JsonObject stored, Context<T> context) throws Exception {
        boolean keepsFinalizer = !definition.handlers().finalizer().isEmpty();
        boolean holds = !heldBy(Metadata.of(stored)).isEmpty();
        Reconciler<T> handler = definition.handlers().deleting();
        if (!holds && (handler == null || keepsFinalizer)) {
            return new Attempt.Skipped("it is being deleted");
        }
        Result result = handler == null ? Result.done() : call(handler, object, context);
        if (holds && result instanceof Result.Done) {
            if (keepsFinalizer) {
                cleanups.releasing(stored);
            }
            context.editOwnMetadata(this::released);
        }
        return new Attempt.Returned(result);
    }

    /** Returns the object's finalizers that are this controller's or its predecessor's. */
    private List<String> heldBy(Metadata metadata) {
        return metadata.finalizers().stream()
                .filter(name -> name.equals(definition.handlers().finalizer())
                        || definition.inheritedFinalizers().contains(name))
                .distinct()
                .toList();
    }

    private Metadata released(Metadata metadata) {
        Metadata released = metadata;
        for (String finalizer : heldBy(metadata)) {
            released = released.withoutFinalizer(finalizer);
        }
        return released;
    }

    /** Checks leadership just before the handler, whose calls outside the cluster do not pass the write fence. */
    private <S> Result call(Reconciler<S> handler, S subject, Context<S> context) throws Exception {
        context.requireLeading();
        calls.increment();
        return requireNonNull(
                handler.reconcile(subject, context), "the reconciler returned null; return Result.done()");
    }
}
