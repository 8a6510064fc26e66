package io.windlass.cache;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.client.WatchEvent;
import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class TimelineTest {
    private static final ObjectKey KEY = ObjectKey.of("ns", "a");

    private final Store store = new Store();
    private final List<Change> changes = new ArrayList<>();
    private final Timeline timeline = new Timeline(store, "", changes::add);

    private static JsonObject object(String name, String uid, long version) {
        return JsonObject.EMPTY.with(
                "metadata",
                Metadata.named("ns", name).json().with("uid", uid).with("resourceVersion", Long.toString(version)));
    }

    private void list(long version, JsonObject... objects) {
        timeline.beginList();
        timeline.listed(List.of(objects), version, Change.Cause.NEWS);
    }

    @Test
    void anObjectMadeAgainDuringAGapIsADeletionAndAnAddition() {
        list(1, object("a", "old", 1));
        changes.clear();

        list(9, object("a", "new", 9));

        assertThat(changes)
                .containsExactly(
                        new Change(object("a", "old", 1), null, Change.Cause.NEWS),
                        new Change(null, object("a", "new", 9), Change.Cause.NEWS));
    }

    @Test
    void aListThatBeganBeforeAWriteDoesNotUndoIt() {
        list(1, object("a", "a", 1));
        timeline.beginList();
        timeline.gone(KEY, "a", 0);
        timeline.answered(Metadata.of(object("b", "b", 3)), object("b", "b", 3));

        timeline.listed(List.of(object("a", "a", 1)), 1, Change.Cause.NEWS);

        assertThat(store.list()).containsExactly(object("b", "b", 3));
        assertThat(timeline.frontier()).isEmpty();
    }

    @Test
    void theWatchSettlesWhetherAReplyWasSelected() {
        list(1, object("a", "a", 1));
        timeline.answered(Metadata.of(object("a", "a", 2)), null);
        timeline.answered(Metadata.of(object("b", "b", 3)), object("b", "b", 3));

        timeline.watched(new WatchEvent(WatchEvent.Type.MODIFIED, object("a", "a", 2)));
        timeline.watched(new WatchEvent(WatchEvent.Type.DELETED, object("b", "b", 3)));

        assertThat(store.list()).containsExactly(object("a", "a", 2));
    }

    @Test
    void aRestoredServerIsFollowedBackInTime() {
        list(50, object("a", "a", 50));
        timeline.answered(Metadata.of(object("a", "a", 60)), object("a", "a", 60));

        list(10, object("a", "a", 10));
        timeline.watched(new WatchEvent(WatchEvent.Type.MODIFIED, object("a", "a", 11)));

        assertThat(store.list()).containsExactly(object("a", "a", 11));
    }

    /** Our writes and others' interleave with a late watch and with lists, over two names that are reused. */
    @Test
    void theStoreNeverShowsAStateOlderThanOurLastWriteAndEndsEqualToTheServer() {
        for (int seed = 0; seed < 3000; seed++) {
            new History(seed).run();
        }
    }

    private static final class History {
        final int seed;
        final Random random;
        final Store store = new Store();
        final Timeline timeline = new Timeline(store, "", change -> {});
        final Map<String, JsonObject> server = new TreeMap<>();
        final List<WatchEvent> log = new ArrayList<>();
        final Map<String, Long> ourLastWrite = new TreeMap<>();
        int delivered;
        Runnable listUnderWay;

        History(int seed) {
            this.seed = seed;
            this.random = new Random(seed);
        }

        void run() {
            for (int step = 0; step < 40; step++) {
                switch (random.nextInt(8)) {
                    case 0, 1, 2 -> write(true);
                    case 3, 4 -> write(false);
                    case 5, 6 -> deliver();
                    default -> list();
                }
                ourLastWrite.forEach(this::checkNotOlder);
            }
            if (listUnderWay != null) {
                list();
            }
            while (delivered < log.size()) {
                deliver();
            }
            assertThat(store.list()).as("seed %s", seed).isEqualTo(List.copyOf(server.values()));
            assertThat(timeline.frontier().orElse(0)).as("seed %s", seed).isEqualTo(log.size());
        }

        void write(boolean ours) {
            String name = random.nextBoolean() ? "a" : "b";
            long version = log.size() + 1L;
            JsonObject old = server.get(name);
            boolean deletes = old != null && random.nextInt(3) == 0;
            JsonObject now = object(
                    name, old == null ? "uid" + version : Metadata.of(old).uid(), version);
            if (ours && deletes) {
                // A reconcile deletes only what it has read.
                timeline.answered(Metadata.of(old), old);
            }
            server.compute(name, (unused, was) -> deletes ? null : now);
            log.add(new WatchEvent(
                    deletes ? WatchEvent.Type.DELETED : old == null ? WatchEvent.Type.ADDED : WatchEvent.Type.MODIFIED,
                    now));
            // The watch may be quicker than the reply.
            for (int i = random.nextInt(2); i > 0; i--) {
                deliver();
            }
            if (ours) {
                if (deletes) {
                    timeline.gone(
                            ObjectKey.of(now),
                            Metadata.of(now).uid(),
                            random.nextBoolean() ? version : Versions.of(old));
                } else {
                    timeline.answered(Metadata.of(now), now);
                }
                ourLastWrite.put(name, version);
            }
        }

        void deliver() {
            if (listUnderWay == null && delivered < log.size()) {
                timeline.watched(log.get(delivered++));
            }
        }

        void list() {
            if (listUnderWay != null) {
                listUnderWay.run();
                listUnderWay = null;
                return;
            }
            timeline.beginList();
            List<JsonObject> objects = List.copyOf(server.values());
            delivered = log.size();
            listUnderWay = () -> timeline.listed(objects, delivered, Change.Cause.NEWS);
        }

        void checkNotOlder(String name, long written) {
            JsonObject shown = store.get(ObjectKey.of("ns", name));
            boolean isCurrentEnough = shown != null
                    ? Versions.of(shown) >= written
                    : log.stream()
                            .skip(written - 1)
                            .anyMatch(event -> event.type() == WatchEvent.Type.DELETED
                                    && ObjectKey.of(event.object()).name().equals(name));
            assertThat(isCurrentEnough)
                    .as("seed %s shows %s after our write at %s", seed, shown, written)
                    .isTrue();
        }
    }
}
