package io.windlass.guarantees;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.windlass.cache.CacheOptions;
import io.windlass.client.RefusedException;
import io.windlass.client.RefusedException.Reason;
import io.windlass.client.Verb;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.ManagerBuilder;
import io.windlass.controller.Result;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.fake.FakeCluster;
import io.windlass.testkit.simulation.Simulation;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A cache that has a watch for each of several namespaces. */
class SeveralNamespacesTest extends OnAFakeCluster {
    private static final ObjectKey LEFT = ObjectKey.of("left", "a");
    private static final ObjectKey RIGHT = ObjectKey.of("right", "a");
    private static final ObjectKey ELSEWHERE = ObjectKey.of("elsewhere", "a");

    private static ManagerBuilder inTwo(ManagerBuilder builder) {
        return builder.caches(cache -> cache.inNamespaces(List.of("right", "left", "right")));
    }

    private static Widget widget(ObjectKey key) {
        return new Widget(Metadata.named(key.namespace(), key.name()), new Widget.Spec(1), null);
    }

    private static Result oneChild(Widget widget, Context<Widget> context) {
        context.create(Kinds.CONFIG_MAP, Widget.child(context.childName("child")));
        context.setStatus(
                new Widget.Status("has " + context.owned(Kinds.CONFIG_MAP).size()));
        return Result.done();
    }

    private void putWidgets() {
        List.of(LEFT, RIGHT, ELSEWHERE).forEach(key -> cluster.put(Widget.KIND, widget(key)));
    }

    @Test
    void itAsksOnlyAboutItsNamespacesAndShowsItsOwnWritesInEach() {
        putWidgets();
        network.lag(Kinds.CONFIG_MAP, Duration.ofMinutes(1));

        start(inTwo(managerOver(network)), SeveralNamespacesTest::oneChild);

        assertThat(cluster.list(Widget.KIND)).extracting(Widget::phase).containsExactly("", "has 1", "has 1");
        assertThat(network.requests)
                .extracting(request -> request.key().namespace())
                .containsOnly("left", "right");
        assertThat(network.sent(Verb.WATCH, Widget.KIND)).hasSize(2);
    }

    @Test
    void aClusterScopedKindHasOneWatch() {
        Manager manager = inTwo(managerOver(network)).build();
        manager.controller(Kinds.NODE).reconcile((node, context) -> Result.done());
        manager.start();
        pass(1);

        assertThat(network.sent(Verb.WATCH, Kinds.NODE)).hasSize(1);
    }

    @Test
    void oneRefusedNamespaceHoldsTheControllerBackAndIsNamedInOneLineWithTheOtherKinds() {
        putWidgets();
        cluster.onRequest(request -> {
            if (request.key().namespace().equals("right")) {
                throw new RefusedException(request, Reason.FORBIDDEN, "no right", null);
            }
        });

        Manager manager = start(inTwo(managerOver(network)), SeveralNamespacesTest::oneChild);
        pass(35);

        assertThat(childNames()).isEmpty();
        assertThatThrownBy(() -> manager.stopped().getNow(null))
                .cause()
                .hasMessage(
                        "widget-controller cannot start: cannot list widgets.example.com in right: no right (also refused: configmaps)");
    }

    @Test
    void noNamespaceDoesNotMeanAll() {
        assertThatThrownBy(() -> CacheOptions.STANDARD.inNamespaces(List.of())).hasMessageContaining("at least one");
        assertThatThrownBy(() -> CacheOptions.STANDARD.inNamespaces(List.of("a", "")))
                .hasMessageContaining("each with a name");
    }

    @Test
    void theCachesStayTrueThroughRelistsAndChangesOfLeader() {
        Simulation.of(scenario -> {
                    FakeCluster world = scenario.cluster().register(Widget.KIND);
                    scenario.settings(SeveralNamespacesTest::inTwo)
                            .controllers(manager -> manager.controller(Widget.KIND)
                                    .owns(Kinds.CONFIG_MAP)
                                    .reconcile(SeveralNamespacesTest::oneChild));
                    for (ObjectKey key : List.of(LEFT, ELSEWHERE, RIGHT, LEFT.sibling("b"))) {
                        scenario.step("create " + key, () -> world.client().create(Widget.KIND, widget(key)));
                    }
                    scenario.step("delete one", () -> world.client().delete(Widget.KIND, LEFT))
                            .eventually(
                                    "two have a child",
                                    () -> world.list(Kinds.CONFIG_MAP).size() == 2);
                })
                .run();
    }
}
