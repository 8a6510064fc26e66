package io.windlass.guarantees;

import io.windlass.controller.Manager;
import io.windlass.controller.ManagerBuilder;
import io.windlass.controller.Reconciler;
import io.windlass.election.Elector;
import io.windlass.election.ElectorBuilder;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.fake.FakeCluster;
import java.time.Duration;
import java.util.List;

/** What the tests of the guarantees share. */
abstract class OnAFakeCluster {
    static final ObjectKey A = ObjectKey.of("default", "a");
    static final ObjectKey LOCK = ObjectKey.of("default", "lock");

    final FakeCluster cluster = new FakeCluster().register(Widget.KIND);
    final Network network = new Network(cluster, "first");

    ManagerBuilder managerOver(Network way) {
        return Manager.builder(way).scheduler(cluster.scheduler());
    }

    ElectorBuilder electorOver(Network way, String identity) {
        return Elector.builder(way, LOCK).identity(identity).scheduler(cluster.scheduler());
    }

    /** Starts a controller of widgets that owns config maps. */
    Manager start(ManagerBuilder builder, Reconciler<Widget> reconciler) {
        Manager manager = builder.build();
        manager.controller(Widget.KIND).owns(Kinds.CONFIG_MAP).reconcile(reconciler);
        manager.start();
        pass(0);
        return manager;
    }

    Manager start(Reconciler<Widget> reconciler) {
        return start(managerOver(network), reconciler);
    }

    void pass(double seconds) {
        cluster.advance(Duration.ofMillis(Math.round(seconds * 1000)));
    }

    List<String> childNames() {
        return cluster.list(Kinds.CONFIG_MAP).stream()
                .map(child -> child.getMetadata().getName())
                .toList();
    }

    List<String> writesBy(String writer) {
        return cluster.writesBy(writer).stream()
                .filter(write -> !write.is(Kinds.LEASE))
                .map(Object::toString)
                .toList();
    }
}
