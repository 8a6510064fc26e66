package io.windlass.guarantees;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.health.KeyStatus;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SlowStartTest extends OnAFakeCluster {
    private final List<Long> busyWorkersOfLeader = new ArrayList<>();
    private final List<Long> busyWorkersOfStandby = new ArrayList<>();
    private Manager leader;
    private Manager standby;

    @BeforeEach
    void startBoth() {
        List.of("a", "b", "c", "d").forEach(name -> cluster.put(Widget.KIND, Widget.named(name, 1)));
        leader = startReplica("first", busyWorkersOfLeader);
        standby = startReplica("second", busyWorkersOfStandby);
    }

    /** Each reconcile notes how many keys the workers hold at that moment. */
    private Manager startReplica(String identity, List<Long> busyWorkers) {
        Network way = new Network(cluster, identity);
        Manager manager =
                managerOver(way).leadership(electorOver(way, identity).build()).build();
        manager.controller(Widget.KIND).workers(3).reconcile((widget, context) -> {
            busyWorkers.add(manager.controllers().get(0).busyKeys().stream()
                    .filter(key -> key.state() == KeyStatus.State.RECONCILING)
                    .count());
            return Result.done();
        });
        manager.start();
        pass(0);
        return manager;
    }

    @Test
    void aReplicaThatWinsAtOnceStartsWithAllItsWorkers() {
        assertThat(busyWorkersOfLeader).startsWith(3L);
    }

    @Test
    void aStandbyMakesItsFirstPassWithOneWorker() {
        leader.stop();
        pass(0.4);

        assertThat(busyWorkersOfStandby).containsExactly(1L, 1L, 1L, 1L);
    }

    @Test
    void itHasAllItsWorkersAfterHalfASecond() {
        leader.stop();
        pass(0.5);
        busyWorkersOfStandby.clear();

        wakeEveryWidget();

        assertThat(busyWorkersOfStandby).startsWith(3L);
    }

    private void wakeEveryWidget() {
        List.of("a", "b", "c", "d").forEach(name -> standby.controllers().get(0).wake(A.sibling(name)));
        pass(0);
    }
}
