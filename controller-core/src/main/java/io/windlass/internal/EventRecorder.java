package io.windlass.internal;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.windlass.client.ApiException;
import io.windlass.client.Client;
import io.windlass.client.Patch;
import io.windlass.client.RefusedException.Reason;
import io.windlass.client.UnknownOutcomeException;
import io.windlass.events.Event;
import io.windlass.json.Codec;
import io.windlass.json.Json;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.Names;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;
import io.windlass.time.Backoff;
import io.windlass.time.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Writes events in the background, so that recording one never blocks or throws.
 *
 * <p>A repeat within six minutes raises the count of the stored event. An object gets 25 writes of each type, then one
 * every five minutes. An event that is dropped, for that or for a refusal, is counted in
 * {@code windlass.events.dropped}. Safe for any thread.
 */
public final class EventRecorder {
    private static final Logger LOG = LoggerFactory.getLogger(EventRecorder.class);
    private static final Kind<JsonObject> EVENTS =
            Kind.of("v1", "Event", "events", JsonObject.class).withoutStatusSubresource();
    private static final CharMatcher NAME_CHARACTERS =
            CharMatcher.inRange('a', 'z').or(CharMatcher.inRange('0', '9'));
    private static final int CAPACITY = 4096;
    private static final int BURST = 25;
    private static final Duration REFILL = Duration.ofMinutes(5);
    private static final Duration SERIES_ENDS_AFTER = Duration.ofMinutes(6);
    private static final Duration SWEEP_PERIOD = Duration.ofSeconds(30);
    private static final int ATTEMPTS = 5;
    private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(500), Duration.ofSeconds(10));

    private final Client client;
    private final Scheduler scheduler;
    private final Counter dropped;

    private final Map<Occurrence, Series> series = leastRecentlyUsed();
    private final Map<String, Long> allowanceFullAt = leastRecentlyUsed();
    private final Set<Series> unwritten = new LinkedHashSet<>();
    private final List<Runnable> whenIdle = new ArrayList<>();
    private long sweptAtNanos;
    private boolean writing;
    private String lastProblem = "";

    private record Subject(
            String apiVersion, String kind, @Nullable String namespace, String name, String uid) {}

    private record Occurrence(String source, Subject subject, Event event) {}

    /** One stored event and its repeats. */
    private static final class Series {
        final Occurrence occurrence;
        final ObjectKey key;
        final Instant first;
        Instant last;
        int count;
        int failures;
        boolean stored;

        Series(Occurrence occurrence, ObjectKey key, Instant first) {
            this.occurrence = occurrence;
            this.key = key;
            this.first = first;
            this.last = first;
        }
    }

    /** Creates a recorder that writes through this client. */
    public EventRecorder(Client client, Scheduler scheduler, MeterRegistry meters) {
        this.client = client;
        this.scheduler = scheduler;
        this.sweptAtNanos = scheduler.nanoTime();
        this.dropped = Counter.builder("windlass.events.dropped")
                .description("Events that were not written")
                .register(meters);
    }

    /** Records that {@code source}, a controller's name, saw something happen to an object. */
    public synchronized void record(String source, Kind<?> kind, Metadata object, Event event) {
        ResourceType type = kind.resource();
        Subject subject = new Subject(
                type.apiVersion(),
                type.kind(),
                type.namespaced() ? object.namespace() : null,
                object.name(),
                object.uid());
        sweep();
        Series entry = series.computeIfAbsent(new Occurrence(source, subject, event), this::begin);
        entry.count++;
        entry.last = scheduler.now();
        // The API server keeps an event for an hour. The log keeps what went wrong for longer.
        boolean isNewWarning = event.type() == Event.Type.WARNING && entry.count == 1;
        LOG.atLevel(isNewWarning ? Level.INFO : Level.DEBUG)
                .log(() -> "%s: %s %s %s on %s %s"
                        .formatted(
                                source,
                                event.type(),
                                event.reason(),
                                Json.of(event.message()),
                                type.kind(),
                                object.key()));
        if (unwritten.contains(entry)) {
            return;
        }
        if (unwritten.size() < CAPACITY && spendAllowance(object.uid() + object.name() + event.type())) {
            enqueue(entry);
        } else {
            dropped.increment();
        }
    }

    /** Runs the task on the scheduler once every event recorded so far has been tried. */
    public synchronized void whenFlushed(Runnable task) {
        if (writing) {
            whenIdle.add(task);
        } else {
            scheduler.execute(task);
        }
    }

    /** Most events never repeat, and their objects go. Kept until pushed out, they would hold several MiB. */
    private void sweep() {
        long now = scheduler.nanoTime();
        if (now - sweptAtNanos >= SWEEP_PERIOD.toNanos()) {
            sweptAtNanos = now;
            Instant ended = scheduler.now().minus(SERIES_ENDS_AFTER);
            series.values().removeIf(entry -> entry.last.isBefore(ended));
            allowanceFullAt.values().removeIf(fullAt -> fullAt - now <= 0);
        }
    }

    private Series begin(Occurrence occurrence) {
        Subject subject = occurrence.subject();
        Instant now = scheduler.now();
        // kubectl sorts events by name, so the time goes first. A role's name may hold what an event's may not.
        String prefix = NAME_CHARACTERS.negate().collapseFrom(subject.name().toLowerCase(Locale.ROOT), '-');
        String time = Long.toHexString(ChronoUnit.MICROS.between(Instant.EPOCH, now));
        Event event = occurrence.event();
        String name = CharMatcher.is('-').trimFrom(prefix.substring(0, Math.min(prefix.length(), 200))) + "." + time
                + Names.hash(
                        occurrence.source(),
                        subject.kind(),
                        subject.name(),
                        subject.uid(),
                        event.type().name(),
                        event.reason(),
                        event.message());
        return new Series(occurrence, ObjectKey.of(requireNonNullElse(subject.namespace(), "default"), name), now);
    }

    private boolean spendAllowance(String object) {
        long now = scheduler.nanoTime();
        long debt = Math.max(0, allowanceFullAt.getOrDefault(object, now) - now) + REFILL.toNanos();
        if (debt > BURST * REFILL.toNanos()) {
            return false;
        }
        allowanceFullAt.put(object, now + debt);
        return true;
    }

    private synchronized void enqueue(Series entry) {
        unwritten.add(entry);
        if (!writing) {
            writing = true;
            scheduler.execute(this::writeAll);
        }
    }

    private void writeAll() {
        for (Series entry = next(); entry != null; entry = next()) {
            try {
                write(entry);
            } catch (ApiException e) {
                failed(entry, e);
            }
        }
    }

    private synchronized @Nullable Series next() {
        Iterator<Series> waiting = unwritten.iterator();
        if (waiting.hasNext()) {
            Series entry = waiting.next();
            waiting.remove();
            return entry;
        }
        writing = false;
        whenIdle.forEach(scheduler::execute);
        whenIdle.clear();
        return null;
    }

    private void write(Series entry) {
        JsonObject repeats;
        synchronized (this) {
            repeats = JsonObject.EMPTY.with("count", entry.count).with("lastTimestamp", Codec.encode(entry.last));
        }
        if (entry.stored) {
            client.patch(EVENTS, entry.key, Patch.merge(repeats));
        } else {
            Occurrence occurrence = entry.occurrence;
            client.create(
                    EVENTS,
                    repeats.with(
                                    "metadata",
                                    Metadata.named(entry.key.namespace(), entry.key.name())
                                            .json())
                            .with("involvedObject", Codec.encode(occurrence.subject()))
                            .with("type", Codec.encode(occurrence.event().type()))
                            .with("reason", occurrence.event().reason())
                            .with("message", occurrence.event().message())
                            .with("firstTimestamp", Codec.encode(entry.first))
                            .with("source", JsonObject.EMPTY.with("component", occurrence.source()))
                            .with("reportingComponent", occurrence.source()));
        }
        entry.stored = true;
        entry.failures = 0;
    }

    private void failed(Series entry, ApiException failure) {
        // The event may have expired, or an earlier attempt whose reply was lost may have stored it.
        boolean wrongVerb = failure.is(entry.stored ? Reason.NOT_FOUND : Reason.ALREADY_EXISTS);
        boolean mayPass = failure instanceof UnknownOutcomeException
                || failure.is(Reason.UNREACHABLE)
                || failure.is(Reason.THROTTLED);
        if ((wrongVerb || mayPass) && ++entry.failures < ATTEMPTS) {
            entry.stored ^= wrongVerb;
            scheduler.schedule(
                    wrongVerb ? Duration.ZERO : BACKOFF.delay(entry.failures, scheduler.random()),
                    () -> enqueue(entry));
            return;
        }
        entry.failures = 0;
        dropped.increment();
        boolean isNews =
                !failure.detail().equals(lastProblem) && !failure.detail().contains("being terminated");
        lastProblem = failure.detail();
        LOG.atLevel(isNews ? Level.WARN : Level.DEBUG).log("Dropped an event: {}", failure.getMessage());
    }

    private static <K, V> Map<K, V> leastRecentlyUsed() {
        return new LinkedHashMap<>(16, 0.75f, true) {
            private static final long serialVersionUID = 1L;

            @Override
            protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
                return size() > CAPACITY;
            }
        };
    }
}
