package io.windlass.testkit.contract;

import static io.windlass.testkit.contract.Server.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.client.ApiException;
import io.windlass.client.RefusedException.Reason;
import io.windlass.client.Request;
import io.windlass.client.Selection;
import io.windlass.client.Verb;
import io.windlass.client.WatchEvent;
import io.windlass.client.WatchListener;
import io.windlass.json.JsonObject;
import io.windlass.json.Trim;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.Selector;
import io.windlass.time.Cancellable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Lists and watches. */
interface ReadContract extends Server {
    /** Notes what a watch says, as lines such as {@code ADDED a}. */
    final class Heard implements WatchListener {
        final List<String> lines = new CopyOnWriteArrayList<>();
        final List<JsonObject> objects = new CopyOnWriteArrayList<>();
        volatile boolean opened;

        @Override
        public void opened() {
            opened = true;
        }

        @Override
        public void event(WatchEvent event) {
            objects.add(event.object());
            lines.add((event.type() + " " + Metadata.of(event.object()).name()).strip());
        }

        @Override
        public void closed(ApiException failure) {
            lines.add(failure == null ? "end" : failure.is(Reason.EXPIRED) ? "expired" : failure.getMessage());
        }
    }

    private List<String> names(Kind<JsonObject> kind, Selection selection) {
        return client().list(kind, selection).stream()
                .map(object -> Metadata.of(object).name())
                .toList();
    }

    private Heard watch(Kind<JsonObject> kind, Selection selection, String version, int lines) {
        Heard heard = new Heard();
        Cancellable watch = client().watch(kind, selection, Trim.NOTHING, version, Duration.ofMinutes(5), heard);
        eventually(() -> heard.lines.size() >= lines);
        watch.cancel();
        return heard;
    }

    private JsonObject page(String token, List<JsonObject> sink) {
        Request request = Request.of(Verb.LIST, SECRETS.resource(), key(""))
                .withParameter("limit", "2")
                .withParameter("continue", token);
        return client().transport().list(request, Trim.NOTHING, sink::add);
    }

    @Test
    default void aListIsSortedAndSelectedByLabelsAndFields() {
        create(SECRETS, "c", "metadata: {labels: {tier: web}}");
        create(SECRETS, "b", "{metadata: {labels: {tier: db}}, type: example.com/key}");
        create(SECRETS, "a", "{}");
        Selection all = Selection.in(namespace());
        assertThat(names(SECRETS, all)).containsExactly("a", "b", "c");
        assertThat(names(SECRETS, all.labelled(Selector.parse("tier")))).containsExactly("b", "c");
        assertThat(names(SECRETS, all.labelled(Selector.parse("tier notin (db)"))))
                .containsExactly("a", "c");
        assertThat(names(SECRETS, all.where("type", "example.com/key"))).containsExactly("b");
        assertThat(names(SECRETS, all.where("metadata.name", "a"))).containsExactly("a");
        assertThat(names(SECRETS, all.where("metadata.name", "a,type=x"))).isEmpty();
        assertRefused(Reason.INVALID, () -> names(GADGETS, all.where("spec.size", "1")));
    }

    @Test
    default void aMetadataListHoldsNothingElse() {
        JsonObject stored = create(GADGETS, "a", "spec: {size: 1}");
        assertThat(client().list(GADGETS, Selection.in(namespace()).onlyMetadata()))
                .containsExactly(stored.without("spec"));
    }

    @Test
    default void allPagesShowOneMomentUntilThatExpires() {
        List.of("a", "b", "c").forEach(name -> create(SECRETS, name, "{}"));
        List<JsonObject> objects = new ArrayList<>();
        JsonObject first = page("", objects);
        assertThat(objects).hasSize(2);
        client().delete(SECRETS, key("c"));
        create(SECRETS, "d", "{}");
        JsonObject last = page(first.string("continue"), objects);
        assertThat(objects).map(object -> Metadata.of(object).name()).containsExactly("a", "b", "c");
        assertThat(last.string("continue")).isEmpty();
        assertThat(last.string("resourceVersion")).isEqualTo(first.string("resourceVersion"));
        compact();
        assertRefused(Reason.EXPIRED, () -> page(first.string("continue"), objects));
    }

    @Test
    default void aWatchReplaysEveryChangeSinceItsVersion() {
        String version = Metadata.of(create(GADGETS, "earlier", "{}")).resourceVersion();
        create(GADGETS, "a", "metadata: {finalizers: [example.com/hold]}");
        client().delete(GADGETS, key("a"));
        merge(GADGETS, "a", "metadata: {finalizers: null}");
        Heard heard = watch(GADGETS, Selection.in(namespace()), version, 3);
        assertThat(heard.lines).containsExactly("ADDED a", "MODIFIED a", "DELETED a");
        assertThat(heard.objects)
                .map(object -> Long.valueOf(Metadata.of(object).resourceVersion()))
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(Metadata.of(heard.objects.get(2)).finalizers()).containsExactly("example.com/hold");
    }

    @Test
    default void aWatchWithoutAVersionBeginsWithWhatExists() {
        create(SECRETS, "a", "{}");
        merge(SECRETS, "a", "metadata: {labels: {a: b}}");
        assertThat(watch(SECRETS, Selection.in(namespace()), "", 1).lines).containsExactly("ADDED a");
    }

    @Test
    default void anObjectThatEntersOrLeavesASelectorIsAddedOrDeleted() {
        String version = Metadata.of(create(GADGETS, "a", "{}")).resourceVersion();
        merge(GADGETS, "a", "metadata: {labels: {tier: web}}");
        merge(GADGETS, "a", "metadata: {labels: {tier: db}}");
        Heard heard = watch(GADGETS, Selection.in(namespace()).labelled(Selector.parse("tier=web")), version, 2);
        assertThat(heard.lines).containsExactly("ADDED a", "DELETED a");
        assertThat(Metadata.of(heard.objects.get(1)).label("tier")).contains("web");
    }

    @Test
    default void aWatchFromAnExpiredVersionEndsWith410() {
        String version = Metadata.of(create(SECRETS, "a", "{}")).resourceVersion();
        create(SECRETS, "b", "{}");
        create(SECRETS, "c", "{}");
        compact();
        assertThat(watch(SECRETS, Selection.in(namespace()), version, 1).lines).containsExactly("expired");
    }

    @Test
    default void aWatchThatHasFallenBehindGetsABookmarkBeforeItsTimeIsUp() {
        String version = Metadata.of(create(GADGETS, "a", "{}")).resourceVersion();
        Heard heard = new Heard();
        client().watch(
                        GADGETS,
                        Selection.in(namespace()).where("metadata.name", "a"),
                        Trim.NOTHING,
                        version,
                        Duration.ofSeconds(8),
                        heard);
        eventually(() -> heard.opened);
        create(GADGETS, "unselected", "{}");
        eventually(() -> heard.lines.contains("end"));
        assertThat(heard.lines).startsWith("BOOKMARK").containsOnly("BOOKMARK", "end");
    }
}
