package io.windlass.guarantees;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.client.Client;
import io.windlass.client.Fence;
import io.windlass.client.RefusedException;
import io.windlass.client.RefusedException.Reason;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.testkit.simulation.Failure;
import io.windlass.testkit.simulation.Fault;
import io.windlass.testkit.simulation.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a reconciler has for effects that the library cannot follow. */
class OutsideTheClusterTest extends OnAFakeCluster {
    @Test
    void aReconcileThatWasFrozenPastItsTermLearnsThatBeforeItActs() {
        List<Object> seen = new ArrayList<>();
        cluster.put(Widget.KIND, Widget.named("a", 1));

        start(managerOver(network).leadership(electorOver(network, "first").build()), (widget, context) -> {
            context.requireLeading();
            seen.add("leads");
            cluster.scheduler().skip(Duration.ofSeconds(11));
            try {
                context.requireLeading();
            } catch (RefusedException e) {
                seen.add(e.reason());
            }
            return Result.done();
        });

        assertThat(seen).containsExactly("leads", Reason.NOT_LEADING);
    }

    @Test
    void everyFenceOnAClientIsStillAskedJustBeforeAWriteIsSent() {
        AtomicBoolean inner = new AtomicBoolean(true);
        AtomicBoolean outer = new AtomicBoolean(true);
        Client.over(network).fencedBy(inner::get).fencedBy(outer::get).create(Widget.KIND, Widget.named("a", 1));
        Fence carried = network.requests.get(0).fence();

        for (AtomicBoolean fence : List.of(inner, outer)) {
            assertThat(carried.permitsWrites()).isTrue();
            fence.set(false);
            assertThat(carried.permitsWrites()).isFalse();
            fence.set(true);
        }
    }

    @Test
    void closingAManagersClientLeavesItsWatchesOpen() {
        Manager manager = start((widget, context) -> {
            context.setStatus(new Widget.Status("Seen"));
            return Result.done();
        });

        manager.client().close();
        cluster.put(Widget.KIND, Widget.named("a", 1));
        pass(1);

        assertThat(cluster.get(Widget.KIND, A).phase()).isEqualTo("Seen");
    }

    @Test
    void theSimulationFindsAnEffectThatIsRepeatedAfterALostReply() {
        Simulation simulation = Simulation.of(scenario -> {
            AtomicInteger buckets = new AtomicInteger();
            scenario.cluster().register(Widget.KIND);
            scenario.controllers(manager -> manager.controller(Widget.KIND).reconcile((widget, context) -> {
                        if (widget.phase().isEmpty()) {
                            scenario.callOutside("make a bucket", buckets::incrementAndGet);
                            context.setStatus(new Widget.Status("Made"));
                        }
                        return Result.done();
                    }))
                    .step("create it", () -> scenario.client().create(Widget.KIND, Widget.named("a", 1)))
                    .always("there is one bucket at most", () -> buckets.get() <= 1);
        });

        for (Fault fault : List.of(Fault.LOST_REPLY, Fault.LATE_WRITE, Fault.CRASH)) {
            Fault[] others =
                    Stream.of(Fault.values()).filter(other -> other != fault).toArray(Fault[]::new);
            Failure failure = simulation.without(others).search(500).orElseThrow();
            assertThat(failure.rule()).isEqualTo("there is one bucket at most");
            assertThat(failure.timeline())
                    .filteredOn(line -> !line.contains("FAULT") && line.endsWith("make a bucket"))
                    .hasSize(2);
        }
        assertThat(simulation.without(Fault.values()).search(3)).isEmpty();
    }
}
