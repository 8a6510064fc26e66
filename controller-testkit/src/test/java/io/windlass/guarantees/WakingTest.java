package io.windlass.guarantees;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kubernetes.client.openapi.models.V1Secret;
import io.windlass.cache.Index;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.OwnerReference;
import io.windlass.resource.Selector;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What wakes a key, besides its own object and its children. */
class WakingTest extends OnAFakeCluster {
    private final List<String> woken = new ArrayList<>();
    private final Manager manager = managerOver(network).build();

    private Result note(Object object, Context<?> context) {
        woken.add(context.key().toString());
        return Result.done();
    }

    private List<String> wokenBy(String manifest) {
        pass(1);
        woken.clear();
        cluster.load(manifest);
        pass(1);
        return List.copyOf(woken);
    }

    @Test
    void changesOfAnotherKindShareOneReconcileInEachBatchPeriod() {
        manager.controller(Widget.KIND)
                .batchesChanges(Duration.ofSeconds(1))
                .watches(Kinds.CONFIG_MAP, (map, caches) -> List.of(A))
                .reconcile(this::note);
        manager.start();
        pass(1);
        cluster.put(Widget.KIND, Widget.named("a", 1));
        pass(0);
        assertThat(woken).hasSize(1);

        for (int i = 0; i < 25; i++) {
            cluster.load("{apiVersion: v1, kind: ConfigMap, metadata: {name: m%d}}".formatted(i));
            pass(0.1);
        }
        assertThat(woken).hasSize(3);

        pass(10);
        assertThat(woken).hasSize(4);
    }

    @Test
    void anArrivalThatIsIgnoredWakesNothingButItsNextChangeDoes() {
        manager.controller(Widget.KIND)
                .ignoresNew(Widget.KIND, widget -> widget.spec().size() < 5)
                .reconcile(this::note);
        manager.start();
        String widget = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: %s}, spec: {size: %d}}";

        assertThat(wokenBy(widget.formatted("small", 1))).isEmpty();
        assertThat(wokenBy(widget.formatted("large", 9))).containsExactly("default/large");
        assertThat(wokenBy(widget.formatted("small", 2))).containsExactly("default/small");
    }

    @Test
    void aReferencedObjectWakesThoseThatNameItInItsOwnNamespace() {
        manager.controller(Widget.KIND)
                .references(
                        Kinds.SECRET, widget -> List.of("size-" + widget.spec().size()))
                .references(Kinds.SECRET, widget -> List.of("shared"))
                .references(
                        Kinds.NODE, widget -> List.of("node-" + widget.spec().size()))
                .reconcile(this::note);
        cluster.put(Widget.KIND, Widget.named("a", 1));
        cluster.put(Widget.KIND, Widget.named("b", 2));
        manager.start();

        assertThat(wokenBy("{apiVersion: v1, kind: Secret, metadata: {name: size-2}}"))
                .containsExactly("default/b");
        assertThat(wokenBy("{apiVersion: v1, kind: Secret, metadata: {name: size-2, namespace: other}}"))
                .isEmpty();
        assertThat(wokenBy("{apiVersion: v1, kind: Secret, metadata: {name: shared}}"))
                .containsExactly("default/a", "default/b");
        assertThat(wokenBy("{apiVersion: v1, kind: Node, metadata: {name: node-1}}"))
                .containsExactly("default/a");
    }

    @Test
    void aClusterScopedKindCannotReferToANamespacedOneByNameAlone() {
        assertThatThrownBy(() -> manager.controller(Kinds.NODE).references(Kinds.SECRET, node -> List.of("a")))
                .hasMessage("nodes have no namespace to find secrets in: use an index and watches");
    }

    @Test
    void aFilterComparesBytesByTheirContents() {
        manager.controller(Kinds.SECRET)
                .wakesOnlyFor(Kinds.SECRET, V1Secret::getData)
                .reconcile(this::note);
        cluster.load("{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {k: YQ==}}");
        manager.start();
        pass(1);
        woken.clear();

        cluster.client()
                .update(
                        Kinds.SECRET,
                        A.sibling("s"),
                        secret -> secret.metadata(secret.getMetadata().labels(Map.of("a", "b"))));
        pass(1);
        assertThat(woken).isEmpty();

        cluster.client().update(Kinds.SECRET, A.sibling("s"), secret -> secret.data(Map.of("k", new byte[] {'b'})));
        pass(1);
        assertThat(woken).containsExactly("default/s");
    }

    @Test
    void twoDifferentIndexesCannotShareAName() {
        Index<Widget> bySize =
                Index.by(Widget.KIND, "by", widget -> "size-" + widget.spec().size());
        manager.controller(Widget.KIND).index(bySize).reconcile(this::note);
        manager.controller(Widget.KIND).named("same").index(bySize).reconcile(this::note);

        assertThatThrownBy(() -> manager.controller(Widget.KIND)
                        .named("other")
                        .index(Index.by(Widget.KIND, "by", Widget::phase))
                        .reconcile(this::note))
                .hasMessageContaining("two indexes named \"by\"");
    }

    @Test
    void aPollOutlivesItsFailuresPassesOverUnwatchedNamespacesAndEndsWithItsController() {
        AtomicInteger polls = new AtomicInteger();
        manager.configureCache(Widget.KIND, cache -> cache.inNamespace("default"));
        manager.controller(Widget.KIND)
                .polls(Duration.ofMinutes(1), () -> {
                    if (polls.incrementAndGet() == 1) {
                        throw new IOException("down");
                    }
                    return List.of(A, ObjectKey.of("unwatched", "b"));
                })
                .whenGone(this::note)
                .reconcile((widget, context) -> Result.done());
        manager.start();
        pass(59);
        assertThat(polls).hasValue(1);

        pass(2);
        assertThat(woken).containsExactly("default/a");

        manager.stop();
        pass(600);
        assertThat(polls).hasValue(2);
    }

    @Test
    void aClusterScopedOwnerAdoptsAnOrphanInAnyNamespace() {
        Selector selector = Selector.parse("for=n");
        manager.controller(Kinds.NODE)
                .adopts(Kinds.CONFIG_MAP, node -> selector)
                .reconcile((node, context) -> {
                    context.claim(Kinds.CONFIG_MAP, selector);
                    return note(node, context);
                });
        cluster.load("{apiVersion: v1, kind: Node, metadata: {name: node}}");
        manager.start();

        assertThat(wokenBy("{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {for: 'n'}}}"))
                .contains("node");

        assertThat(Metadata.of(cluster.get(Kinds.CONFIG_MAP, A)).controller())
                .map(OwnerReference::name)
                .contains("node");
    }

    @Test
    void aMappedKeyOutsideTheCacheIsNotTakenForGone() {
        manager.configureCache(Widget.KIND, cache -> cache.inNamespace("default"));
        manager.controller(Widget.KIND)
                .watches(Kinds.SECRET, (secret, caches) -> List.of(A, ObjectKey.of("unwatched", "b")))
                .whenGone(this::note)
                .reconcile((widget, context) -> Result.done());
        manager.start();

        assertThat(wokenBy("{apiVersion: v1, kind: Secret, metadata: {name: s}}"))
                .containsExactly("default/a");
    }
}
