package io.windlass.guarantees;

import static org.assertj.core.api.Assertions.assertThat;

import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1Secret;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.health.ControllerHealth;
import io.windlass.resource.Kinds;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ControllersFollowTheirCrdsTest extends OnAFakeCluster {
    @BeforeEach
    void removeTheKind() {
        cluster.unregister(Widget.KIND);
    }

    @Test
    void aControllerWaitsForItsKindStartsWhenItAppearsAndStopsWhenItGoes() {
        Manager manager = start((widget, context) -> {
            context.setStatus(new Widget.Status("Ready"));
            return Result.done();
        });
        for (int round = 0; round < 2; round++) {
            pass(120);
            assertThat(manager.health().missingKinds()).containsExactly("widgets.example.com");
            assertThat(manager.health().controllers()).noneMatch(ControllerHealth::running);

            cluster.register(Widget.KIND).put(Widget.KIND, Widget.named("a", 1));
            pass(6);
            assertThat(cluster.get(Widget.KIND, A).phase()).isEqualTo("Ready");
            cluster.unregister(Widget.KIND);
        }
        assertThat(manager.stopped()).isNotDone();
    }

    @Test
    void anOptionalKindHoldsNothingUpAndItsArrivalWakesEveryKey() {
        cluster.put(
                Kinds.SECRET,
                new V1Secret().metadata(new V1ObjectMeta().namespace("default").name("s")));
        List<Boolean> served = new ArrayList<>();
        Manager manager = managerOver(network).build();
        manager.controller(Kinds.SECRET).optional(Widget.KIND).reconcile((secret, context) -> {
            served.add(context.isServed(Widget.KIND));
            return Result.done();
        });
        manager.start();
        pass(10);

        cluster.register(Widget.KIND);
        pass(6);

        assertThat(served.stream().distinct()).containsExactly(false, true);
    }
}
