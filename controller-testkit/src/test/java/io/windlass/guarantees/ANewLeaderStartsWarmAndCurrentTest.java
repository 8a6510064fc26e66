package io.windlass.guarantees;

import static org.assertj.core.api.Assertions.assertThat;

import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.windlass.client.Request;
import io.windlass.client.Verb;
import io.windlass.controller.Manager;
import io.windlass.controller.ManagerBuilder;
import io.windlass.controller.Result;
import io.windlass.internal.Safeguard;
import io.windlass.resource.Kinds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class ANewLeaderStartsWarmAndCurrentTest extends OnAFakeCluster {
    private final Network standby = new Network(cluster, "second");
    private final List<Integer> childrenSeenByStandby = new ArrayList<>();
    private Manager leader;

    private void startBoth(Duration lag, UnaryOperator<ManagerBuilder> settings) {
        cluster.put(
                Kinds.CONFIG_MAP,
                new V1ConfigMap()
                        .metadata(new V1ObjectMeta().namespace("default").name("unrelated")));
        leader = start(
                managerOver(network).leadership(electorOver(network, "first").build()), (widget, context) -> {
                    context.create(Kinds.CONFIG_MAP, Widget.child("c"));
                    return Result.done();
                });
        standby.lag(Kinds.CONFIG_MAP, lag);
        start(
                settings.apply(managerOver(standby)
                        .leadership(electorOver(standby, "second").build())),
                (widget, context) -> {
                    childrenSeenByStandby.add(context.owned(Kinds.CONFIG_MAP).size());
                    return Result.done();
                });
        cluster.put(Widget.KIND, Widget.named("a", 1));
        pass(0);
        assertThat(childrenSeenByStandby).isEmpty();
        standby.requests.clear();
    }

    @Test
    void afterACleanStopItWaitsOnlyForItsWatchToReachTheNotedVersions() {
        startBoth(Duration.ofMillis(100), settings -> settings);

        leader.stop();
        pass(0.09);
        assertThat(childrenSeenByStandby).isEmpty();
        pass(0.02);

        assertThat(childrenSeenByStandby).containsOnly(1);
        assertThat(standby.requests).extracting(Request::verb).doesNotContain(Verb.LIST);
    }

    @Test
    void aWatchThatIsFarBehindIsNotWaitedFor() {
        startBoth(Duration.ofMinutes(1), settings -> settings);

        leader.stop();
        pass(0.3);

        assertThat(childrenSeenByStandby).containsOnly(1);
    }

    @Test
    void afterACrashItComparesMetadataAndFetchesOnlyWhatDiffers() {
        startBoth(Duration.ofMinutes(1), settings -> settings);

        network.down = true;
        pass(14);
        assertThat(childrenSeenByStandby).isEmpty();
        pass(1.1);

        assertThat(childrenSeenByStandby).containsOnly(1);
        assertThat(standby.sent(Verb.LIST, Kinds.CONFIG_MAP)).singleElement().matches(Request::metadataOnly);
        assertThat(standby.sent(Verb.GET, Kinds.CONFIG_MAP))
                .extracting(Request::key)
                .containsExactly(A.sibling("c"));
    }

    @Test
    void withoutCatchingUpItActsOnThePast() {
        startBoth(Duration.ofMinutes(1), settings -> settings.without(Safeguard.CATCH_UP));

        leader.stop();
        pass(0.3);

        assertThat(childrenSeenByStandby).containsOnly(0);
    }
}
