package io.windlass.guarantees;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.windlass.cache.CacheOptions;
import io.windlass.cache.Informer;
import io.windlass.client.Client;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.health.CacheHealth;
import io.windlass.resource.UndecodableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AWatchNeverDiesQuietlyTest extends OnAFakeCluster {
    private static Result ready(Widget widget, Context<Widget> context) {
        context.setStatus(new Widget.Status("Ready"));
        return Result.done();
    }

    @Test
    void silenceEndsByADeadlineAndHealthShowsTheGap() {
        Manager manager = start(AWatchNeverDiesQuietlyTest::ready);
        network.down = true;
        network.silenceWatches();
        cluster.put(Widget.KIND, Widget.named("a", 1));

        pass(200);
        CacheHealth health = manager.informer(Widget.KIND).health();
        assertThat(health.staleness()).isEqualTo(Duration.ofSeconds(200));
        assertThat(health.connected()).isFalse();
        assertThat(health.problem()).contains("silent");

        network.down = false;
        pass(100);
        assertThat(cluster.get(Widget.KIND, A).phase()).isEqualTo("Ready");
        assertThat(manager.informer(Widget.KIND).health().problem()).isEmpty();
    }

    @Test
    void anObjectMadeAgainInAGapThatEndsIn410IsADeletionAndAnAddition() {
        cluster.put(Widget.KIND, Widget.named("a", 1));
        List<String> heard = new ArrayList<>();
        Informer informer = new Informer(Client.over(network), Widget.KIND, CacheOptions.STANDARD, cluster.scheduler());
        informer.onChange(change ->
                heard.add((change.after() == null ? "deleted " : change.before() == null ? "added " : "updated ")
                        + change.latest().object("spec")));
        informer.start();
        pass(1);

        network.silenceWatches();
        cluster.client().delete(Widget.KIND, A);
        cluster.put(Widget.KIND, Widget.named("a", 2));
        cluster.expireWatches();
        pass(100);

        assertThat(heard).containsExactly("added {\"size\":1}", "deleted {\"size\":1}", "added {\"size\":2}");
    }

    @Test
    void oneUndecodableObjectIsReportedAndNotTakenForDeleted() {
        cluster.load("{apiVersion: example.com/v1, kind: Widget, metadata: {name: bad}, spec: {size: three}}");
        cluster.put(Widget.KIND, Widget.named("a", 1));

        Manager manager = start(AWatchNeverDiesQuietlyTest::ready);
        pass(1);

        assertThat(cluster.get(Widget.KIND, A).phase()).isEqualTo("Ready");
        assertThat(cluster.events())
                .containsExactly(Event.warning(
                        "Undecodable",
                        "cannot read Widget default/bad: spec.size: expected a number but found a string"));
        assertThatThrownBy(() -> manager.caches().get(Widget.KIND, A.sibling("bad")))
                .isInstanceOf(UndecodableException.class);
    }

    @Test
    void aListenerThatThrowsStopsNeitherTheCacheNorTheOthers() {
        Manager manager = managerOver(network).build();
        manager.informer(Widget.KIND).onChange(change -> {
            throw new IllegalStateException("a bug in a listener");
        });
        manager.controller(Widget.KIND).reconcile(AWatchNeverDiesQuietlyTest::ready);
        manager.start();
        pass(1);

        cluster.put(Widget.KIND, Widget.named("a", 1));
        pass(1);

        assertThat(cluster.get(Widget.KIND, A).phase()).isEqualTo("Ready");
    }
}
