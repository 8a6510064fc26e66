package io.windlass.guarantees;

import static org.assertj.core.api.Assertions.assertThat;

import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.windlass.client.RefusedException;
import io.windlass.client.Verb;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.ManagerBuilder;
import io.windlass.controller.Result;
import io.windlass.internal.Safeguard;
import io.windlass.resource.Kinds;
import io.windlass.testkit.fake.FakeInformers;
import io.windlass.testkit.fake.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class NoChildIsDoubledTest extends OnAFakeCluster {
    private static Result oneChild(Widget widget, Context<Widget> context) {
        if (context.owned(Kinds.CONFIG_MAP).isEmpty()) {
            context.create(
                    Kinds.CONFIG_MAP,
                    Widget.child(context.childName(widget.metadata().name())));
        }
        return Result.done();
    }

    /** The second process's cache is too far behind to show what the first one made. */
    private void runTwoProcesses(UnaryOperator<ManagerBuilder> settings) {
        Network other = new Network(cluster, "second");
        other.lag(Kinds.CONFIG_MAP, Duration.ofSeconds(3));
        other.lag(Widget.KIND, Duration.ofSeconds(1));
        start(settings.apply(managerOver(network)), NoChildIsDoubledTest::oneChild);
        start(settings.apply(managerOver(other)), NoChildIsDoubledTest::oneChild);
        cluster.put(Widget.KIND, Widget.named("a", 1));
        pass(10);
    }

    @Test
    void theServerRefusesASecondCopyAndTheFirstIsTakenAsOurs() {
        runTwoProcesses(settings -> settings);

        assertThat(childNames()).hasSize(1);
        assertThat(cluster.refusals())
                .singleElement()
                .matches(refusal -> refusal.is(RefusedException.Reason.ALREADY_EXISTS));
    }

    @Test
    void withoutDerivedNamesItIsDoubled() {
        runTwoProcesses(settings -> settings.without(Safeguard.DERIVED_NAMES));

        assertThat(childNames()).hasSize(2);
    }

    @Test
    void aLostReplyBehindALaggingWatchMakesOne() {
        network.lag(Kinds.CONFIG_MAP, Duration.ofSeconds(3));
        cluster.loseNextReply(
                request -> request.verb() == Verb.CREATE && request.type().equals(Kinds.CONFIG_MAP.resource()));
        cluster.put(Widget.KIND, Widget.named("a", 1));

        start(NoChildIsDoubledTest::oneChild);
        pass(10);

        assertThat(childNames()).hasSize(1);
        assertThat(network.sent(Verb.CREATE, Kinds.CONFIG_MAP)).hasSize(1);
    }

    @Test
    void aNameThatIsSomebodyElsesIsNeitherUsedNorTakenOver() {
        FakeInformers informers = FakeInformers.of(manager -> manager.controller(Widget.KIND)
                .owns(Kinds.CONFIG_MAP)
                .reconcile((widget, context) -> {
                    if (widget.spec().size() == 1) {
                        context.create(Kinds.CONFIG_MAP, Widget.child("theirs"));
                    }
                    context.apply(Kinds.CONFIG_MAP, Widget.child("theirs"));
                    return Result.done();
                }));
        informers.put(
                Kinds.CONFIG_MAP,
                new V1ConfigMap()
                        .metadata(new V1ObjectMeta().namespace("default").name("theirs")));
        informers.put(Widget.KIND, Widget.named("creates", 1));
        informers.put(Widget.KIND, Widget.named("applies", 2));

        for (String key : List.of("default/creates", "default/applies")) {
            Outcome outcome = informers.reconcile(key);
            assertThat(outcome.exception()).hasMessageContaining("the name is taken");
            assertThat(outcome.writes()).isEmpty();
        }
    }

    @Test
    void aGeneratedNameIsRefusedWithTheRemedy() {
        cluster.put(Widget.KIND, Widget.named("a", 1));

        Manager manager = start((widget, context) -> {
            context.create(Kinds.CONFIG_MAP, new V1ConfigMap().metadata(new V1ObjectMeta().generateName("a-")));
            return Result.done();
        });

        assertThat(childNames()).isEmpty();
        assertThat(manager.controllers().get(0).statusOf(A).lastError()).contains("use childName");
    }
}
