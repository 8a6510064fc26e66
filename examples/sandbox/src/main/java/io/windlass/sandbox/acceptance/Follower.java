package io.windlass.sandbox.acceptance;

import io.windlass.client.ApiException;
import io.windlass.client.Selection;
import io.windlass.client.WatchEvent;
import io.windlass.client.WatchListener;
import io.windlass.json.Json;
import io.windlass.json.JsonObject;
import io.windlass.json.Trim;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.time.Cancellable;
import io.windlass.time.Durations;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Watches one object from a known version on, so that no state is missed however short it is. */
final class Follower {
    private static final Duration WATCH_LENGTH = Duration.ofSeconds(30);

    private final Trial trial;
    private final Subject subject;
    private final long deadline;

    Follower(Trial trial, Subject subject) {
        this.trial = trial;
        this.subject = subject;
        this.deadline = System.nanoTime() + trial.options().timeout.toNanos();
    }

    JsonObject follow(JsonObject from, Predicate<JsonObject> goal) {
        ObjectKey key = ObjectKey.of(from);
        Selection selection = Selection.in(key.namespace()).where("metadata.name", key.name());
        for (JsonObject current = from; ; current = trial.read(subject.kind(), key)) {
            Changes changes = new Changes();
            String version = Metadata.of(current).resourceVersion();
            Cancellable watch =
                    trial.client().watch(subject.kind(), selection, Trim.NOTHING, version, WATCH_LENGTH, changes);
            try {
                for (JsonObject state = current; !state.isEmpty(); state = changes.next(state)) {
                    tell(state);
                    if (goal.test(state)) {
                        return state;
                    }
                    StepFailure.unless(!Subject.phase(state).equals("Failed"), describe(state, "has failed"));
                }
            } finally {
                watch.cancel();
            }
        }
    }

    private void tell(JsonObject object) {
        String state = subject.state(object);
        if (!state.isEmpty()) {
            trial.sayIfNew(subject.name(object), state);
        }
    }

    private String describe(JsonObject object, String what) {
        return subject.name(object) + " " + what + " " + Subject.explanation(object);
    }

    /** The states that a watch brings. An empty one says that the object has to be read again. */
    private final class Changes implements WatchListener {
        private final BlockingQueue<JsonObject> states = new LinkedBlockingQueue<>();

        @Override
        public void opened() {}

        @Override
        public void event(WatchEvent event) {
            if (event.type() != WatchEvent.Type.BOOKMARK) {
                states.add(event.type() == WatchEvent.Type.DELETED ? JsonObject.EMPTY : event.object());
            }
        }

        @Override
        public void closed(@Nullable ApiException failure) {
            states.add(JsonObject.EMPTY);
        }

        JsonObject next(JsonObject last) {
            try {
                long left = deadline - System.nanoTime();
                JsonObject next = left > 0 ? states.poll(left, TimeUnit.NANOSECONDS) : null;
                if (next == null) {
                    throw new StepFailure(describe(
                            last,
                            "is still " + Json.of(subject.state(last)) + " after "
                                    + Durations.format(trial.options().timeout)));
                }
                return next;
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new StepFailure("interrupted while following " + subject.name(last), e);
            }
        }
    }
}
