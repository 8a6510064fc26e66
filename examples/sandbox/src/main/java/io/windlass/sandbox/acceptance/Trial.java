package io.windlass.sandbox.acceptance;

import com.google.common.base.Suppliers;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.client.Client;
import io.windlass.client.DeleteOptions;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.time.Durations;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What the steps of one run share: the cluster, the namespace, the narration and the list of things to undo. */
final class Trial {
    private static final Kind<JsonObject> NAMESPACE = Kinds.NAMESPACE.raw();

    private final Client client;
    private final AcceptanceOptions options;
    private final Consumer<String> narration;
    private final Deque<Runnable> undoings = new ConcurrentLinkedDeque<>();
    private final List<JsonObject> namespaces = new ArrayList<>();
    private final Map<String, String> lastStates = new HashMap<>();
    private final Supplier<String> namespace = Suppliers.memoize(this::newNamespace);

    Trial(Client client, AcceptanceOptions options, Consumer<String> narration) {
        this.client = client;
        this.options = options;
        this.narration = narration;
    }

    Client client() {
        return client;
    }

    AcceptanceOptions options() {
        return options;
    }

    void say(String line) {
        narration.accept(line);
    }

    void sayIfNew(String object, String state) {
        if (!state.equals(lastStates.put(object, state))) {
            say(object + ": " + state);
        }
    }

    String namespace() {
        return namespace.get();
    }

    String newNamespace() {
        JsonObject made = client.create(
                NAMESPACE, JsonObject.EMPTY.edit("metadata", it -> it.with("generateName", "windlass-acceptance-")));
        namespaces.add(made);
        Metadata metadata = Metadata.of(made);
        atEnd(() -> client.delete(NAMESPACE, metadata.key(), DeleteOptions.STANDARD.ifUid(metadata.uid())));
        return metadata.name();
    }

    /** Creates the object, in the run's namespace unless it names one, or returns the one that an earlier step made. */
    JsonObject ensure(Kind<JsonObject> kind, JsonObject object) {
        ObjectKey given = ObjectKey.of(object);
        ObjectKey key = given.namespace().isEmpty() ? ObjectKey.of(namespace(), given.name()) : given;
        return client.get(kind, key)
                .orElseGet(() ->
                        client.create(kind, object.edit("metadata", it -> it.with("namespace", key.namespace()))));
    }

    JsonObject read(Kind<JsonObject> kind, ObjectKey key) {
        return client.get(kind, key).orElseThrow(() -> new StepFailure(kind + " " + key + " is gone"));
    }

    /** Tells each new state of the object as it is reached, and returns the first that meets the goal. */
    @CanIgnoreReturnValue
    JsonObject follow(Subject subject, JsonObject from, Predicate<JsonObject> goal) {
        return new Follower(this, subject).follow(from, goal);
    }

    /** Asks until there is an answer. */
    @CanIgnoreReturnValue
    <T> T await(String what, Supplier<Optional<T>> question) {
        long deadline = System.nanoTime() + options.timeout.toNanos();
        for (long pause = 20; ; pause = Math.min(500, 2 * pause)) {
            Optional<T> answer = question.get();
            if (answer.isPresent()) {
                return answer.get();
            }
            StepFailure.unless(
                    System.nanoTime() - deadline < 0, "waited " + Durations.format(options.timeout) + " for " + what);
            try {
                Thread.sleep(pause);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new StepFailure("interrupted while waiting for " + what, e);
            }
        }
    }

    void awaitThat(String what, BooleanSupplier condition) {
        await(what, () -> Optional.of(condition.getAsBoolean()).filter(holds -> holds));
    }

    void atEnd(Runnable undoing) {
        undoings.push(undoing);
    }

    /** Tries every undoing, and then throws the first failure. */
    void undo() {
        Runnable undoing = undoings.poll();
        if (undoing != null) {
            try {
                undoing.run();
            } finally {
                undo();
            }
        }
    }

    void cleanUp() {
        undo();
        for (JsonObject made : namespaces) {
            ObjectKey key = ObjectKey.of(made);
            awaitThat(
                    "namespace " + key + " to go",
                    () -> client.get(NAMESPACE, key).isEmpty());
            say("namespace " + key + " is gone");
        }
    }
}
