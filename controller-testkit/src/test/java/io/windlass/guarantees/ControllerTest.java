package io.windlass.guarantees;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.windlass.cache.Index;
import io.windlass.client.Client;
import io.windlass.client.RefusedException;
import io.windlass.client.Verb;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.internal.EventRecorder;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.OwnerReference;
import io.windlass.resource.Selector;
import io.windlass.testkit.fake.FakeInformers;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ControllerTest extends OnAFakeCluster {
    private static final String FINALIZER = "example.com/clean";

    private void forbid(Verb verb, Kind<?> kind, AtomicBoolean active) {
        cluster.onRequest(request -> {
            if (active.get() && request.verb() == verb && request.type().equals(kind.resource())) {
                throw new RefusedException(request, RefusedException.Reason.FORBIDDEN, "no right", null);
            }
        });
    }

    @Test
    void noReconcileStartsUntilEveryCacheIsWholeAndHealthNamesTheMissingKind() {
        AtomicBoolean forbidden = new AtomicBoolean(true);
        forbid(Verb.LIST, Kinds.CONFIG_MAP, forbidden);
        cluster.put(Widget.KIND, Widget.named("a", 1));
        AtomicInteger reconciles = new AtomicInteger();
        Manager manager = start((widget, context) -> {
            reconciles.incrementAndGet();
            return Result.done();
        });
        pass(20);
        assertThat(reconciles).hasValue(0);
        assertThat(manager.health().missingKinds()).containsExactly("configmaps");

        forbidden.set(false);
        pass(60);

        assertThat(reconciles).hasPositiveValue();
        assertThat(manager.stopped()).isNotDone();
    }

    @ParameterizedTest
    @EnumSource(names = {"LIST", "WATCH"})
    void aControllerThatCannotStartIsNamedAndTheLockIsReleased(Verb verb) {
        forbid(verb, Kinds.CONFIG_MAP, new AtomicBoolean(true));

        Manager manager = start(
                managerOver(network).leadership(electorOver(network, "first").build()),
                (widget, context) -> Result.done());
        pass(35);

        assertThatThrownBy(() -> manager.stopped().getNow(null))
                .cause()
                .hasMessage("widget-controller cannot start: cannot " + verb.right() + " configmaps: no right");
        assertThat(cluster.get(Kinds.LEASE, LOCK).getSpec().getHolderIdentity()).isEmpty();
    }

    @Test
    void aControllerThatDiesIsNamed() {
        cluster.put(Widget.KIND, Widget.named("a", 1));

        Manager manager = start((widget, context) -> {
            throw new OutOfMemoryError("Java heap space");
        });
        pass(1);

        assertThatThrownBy(() -> manager.stopped().getNow(null))
                .cause()
                .hasMessageStartingWith("widget-controller died of");
    }

    @Test
    void theFinalizerIsStoredFirstAndOnlyOursGoesWhenTheCleanupIsDone() {
        AtomicReference<Result> cleanup = new AtomicReference<>(Result.retry());
        Manager manager = managerOver(network).build();
        manager.controller(Widget.KIND)
                .finalizer(FINALIZER, (widget, context) -> cleanup.get())
                .reconcile((widget, context) -> {
                    context.setStatus(new Widget.Status("Ready"));
                    return Result.done();
                });
        cluster.put(
                Widget.KIND,
                new Widget(
                        Metadata.named("default", "a").withFinalizer("example.com/other"), new Widget.Spec(1), null));
        manager.start();
        pass(1);
        assertThat(writesBy("first")).containsExactly("patch widgets default/a", "patch widgets/status default/a");

        cluster.client().delete(Widget.KIND, A);
        pass(10);
        assertThat(cluster.get(Widget.KIND, A).metadata().finalizers()).contains(FINALIZER);

        cleanup.set(Result.done());
        pass(30);
        assertThat(cluster.get(Widget.KIND, A).metadata().finalizers()).containsExactly("example.com/other");
    }

    private void startClaiming(Selector selector) {
        Manager manager = managerOver(network).build();
        manager.controller(Widget.KIND)
                .adopts(Kinds.CONFIG_MAP, widget -> selector)
                .reconcile((widget, context) -> {
                    context.claim(Kinds.CONFIG_MAP, selector);
                    return Result.done();
                });
        cluster.put(Widget.KIND, Widget.named("a", 1));
        manager.start();
        pass(1);
    }

    private Optional<String> ownerOfChild() {
        return Metadata.of(cluster.get(Kinds.CONFIG_MAP, A.sibling("c")))
                .controller()
                .map(OwnerReference::name);
    }

    @Test
    void aNewOrphanIsAdoptedAndReleasedWhenItStopsMatching() {
        startClaiming(Selector.parse("for=a"));

        cluster.load("{apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: {for: a}}}");
        pass(1);
        assertThat(ownerOfChild()).contains("a");

        cluster.client()
                .update(
                        Kinds.CONFIG_MAP,
                        A.sibling("c"),
                        child -> child.metadata(child.getMetadata().putLabelsItem("for", "b")));
        pass(1);
        assertThat(ownerOfChild()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"for in (z,a)", "for", "for,!other", "for notin (b)", "app=x,for=a"})
    void everyFormOfSelectorFindsItsOrphansAndNoOthers(String selector) {
        startClaiming(Selector.parse(selector + ",!foreign"));

        cluster.load("{apiVersion: v1, kind: ConfigMap, metadata: {name: d, labels: {app: x, for: a, foreign: x}}}");
        cluster.load("{apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: {app: x, for: a}}}");
        pass(1);

        assertThat(writesBy("first")).containsExactly("patch configmaps default/c");
        assertThat(ownerOfChild()).contains("a");
    }

    @Test
    void anOwnerThatOnlyTheCacheStillHasAdoptsNothing() {
        startClaiming(Selector.parse("for=a"));
        network.lag(Widget.KIND, Duration.ofSeconds(10));

        cluster.client().delete(Widget.KIND, A);
        cluster.load("{apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: {for: a}}}");
        pass(20);

        assertThat(ownerOfChild()).isEmpty();
    }

    @Test
    void aMappedWatchWakesWhatAnIndexFindsAndOnlyForRelevantChanges() {
        Index<Widget> bySize =
                Index.by(Widget.KIND, "size", widget -> "size-" + widget.spec().size());
        List<String> woken = new ArrayList<>();
        Manager manager = managerOver(network).build();
        manager.controller(Widget.KIND)
                .index(bySize)
                .watches(
                        Kinds.CONFIG_MAP,
                        (map, caches) -> caches
                                .byIndex(bySize, map.getMetadata().getName())
                                .stream()
                                .map(widget -> widget.metadata().key())
                                .toList())
                .wakesOnlyFor(Kinds.CONFIG_MAP, V1ConfigMap::getData)
                .reconcile((widget, context) -> {
                    woken.add(context.key().name());
                    return Result.done();
                });
        List.of(Widget.named("a", 1), Widget.named("b", 2), Widget.named("c", 2))
                .forEach(widget -> cluster.put(Widget.KIND, widget));
        cluster.load("{apiVersion: v1, kind: ConfigMap, metadata: {name: size-2}}");
        manager.start();
        pass(1);
        woken.clear();

        cluster.client()
                .update(
                        Kinds.CONFIG_MAP,
                        A.sibling("size-2"),
                        map -> map.metadata(map.getMetadata().putLabelsItem("k", "v")));
        pass(1);
        assertThat(woken).isEmpty();

        cluster.client().update(Kinds.CONFIG_MAP, A.sibling("size-2"), map -> map.putDataItem("k", "v"));
        pass(1);
        assertThat(woken).containsExactly("b", "c");
    }

    @Test
    void batchesDoubleAndStopAtTheFirstThatFails() {
        List<Integer> tried = new ArrayList<>();
        FakeInformers informers =
                FakeInformers.of(manager -> manager.controller(Widget.KIND).reconcile((widget, context) -> {
                    context.inBatches(IntStream.range(0, 100).boxed().toList(), item -> {
                        tried.add(item);
                        checkState(item != 4, "full");
                    });
                    return Result.done();
                }));
        informers.put(Widget.KIND, Widget.named("a", 1));

        assertThat(informers.reconcile(A).exception()).hasMessage("full");
        assertThat(tried).containsExactly(0, 1, 2, 3, 4, 5, 6);
    }

    @Test
    void repeatsOfAnEventRaiseOneCountAndAFloodIsLimited() {
        Metadata widget = cluster.put(Widget.KIND, Widget.named("a", 1)).metadata();
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        EventRecorder recorder = new EventRecorder(Client.over(network), cluster.scheduler(), meters);
        cluster.loseNextReply(request -> true);
        for (int i = 0; i < 3; i++) {
            recorder.record("source", Widget.KIND, widget, Event.warning("Failed", "100% \"quoted\""));
            pass(1);
        }
        assertThat(cluster.list(Kinds.EVENT)).singleElement().satisfies(event -> {
            assertThat(event.getCount()).isEqualTo(3);
            assertThat(event.getMessage()).isEqualTo("100% \"quoted\"");
            assertThat(event.getSource().getComponent()).isEqualTo("source");
        });

        IntStream.range(0, 40)
                .forEach(i -> recorder.record("source", Widget.KIND, widget, Event.normal("Made", "child " + i)));
        pass(1);

        assertThat(cluster.events()).hasSize(1 + 25);
        assertThat(meters.counter("windlass.events.dropped").count()).isEqualTo(15);
    }

    @Test
    void aWarningIsLoggedOnceAndOnOneLine() {
        Metadata widget = cluster.put(Widget.KIND, Widget.named("a", 1)).metadata();
        EventRecorder recorder =
                new EventRecorder(Client.over(network), cluster.scheduler(), new SimpleMeterRegistry());
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream standardError = System.err;
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            for (int i = 0; i < 2; i++) {
                recorder.record("source", Widget.KIND, widget, Event.warning("Refused", "pods \"p\"\nis forbidden"));
                recorder.record("source", Widget.KIND, widget, Event.normal("Made", "a child"));
            }
        } finally {
            System.setErr(standardError);
        }

        assertThat(log.toString(UTF_8))
                .containsOnlyOnce("Refused \"pods \\\"p\\\"\\nis forbidden\" on Widget default/a")
                .doesNotContain("a child");
    }

    @ParameterizedTest
    @CsvSource({"5, 1", "7, 2"})
    void anEventThatHasNotRepeatedForSixMinutesIsForgotten(int minutes, int stored) {
        Metadata widget = cluster.put(Widget.KIND, Widget.named("a", 1)).metadata();
        EventRecorder recorder =
                new EventRecorder(Client.over(network), cluster.scheduler(), new SimpleMeterRegistry());
        for (int i = 0; i < 2; i++) {
            recorder.record("source", Widget.KIND, widget, Event.normal("Made", "a child"));
            pass(minutes * 60);
        }

        assertThat(cluster.list(Kinds.EVENT)).hasSize(stored);
    }

    @ParameterizedTest
    @CsvSource({"50, 1", "70, 0"})
    void anOwnerIsReadAgainOnlyIfItLosesOneChildTwiceInAMinute(int seconds, int expected) {
        cluster.put(Widget.KIND, Widget.named("a", 1));
        start((widget, context) -> {
            context.apply(Kinds.CONFIG_MAP, new V1ConfigMap().metadata(new V1ObjectMeta().name("a")));
            return Result.done();
        });
        AtomicInteger reads = new AtomicInteger();
        cluster.onRequest(request ->
                reads.addAndGet(request.verb() == Verb.GET && request.type().equals(Widget.KIND.resource()) ? 1 : 0));
        for (int i = 0; i < 2; i++) {
            cluster.client().delete(Kinds.CONFIG_MAP, A);
            pass(seconds);
        }

        assertThat(reads).hasValue(expected);
    }
}
