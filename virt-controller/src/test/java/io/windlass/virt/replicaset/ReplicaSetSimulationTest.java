package io.windlass.virt.replicaset;

import static io.windlass.virt.rig.Guests.GUEST;
import static io.windlass.virt.rig.Guests.SET;
import static io.windlass.virt.rig.Guests.VMI;
import static io.windlass.virt.rig.Guests.set;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.windlass.testkit.fake.FakeCluster;
import io.windlass.testkit.simulation.Simulation;
import io.windlass.virt.rig.Rig;
import io.windlass.virt.rig.Rules;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplicaSetSimulationTest {
    private static long active(FakeCluster cluster) {
        return Replicas.of(cluster.list(VMI)).active().size();
    }

    @Test
    void aSetEndsWithExactlyItsReplicas() {
        Simulation.of(scenario -> {
                    FakeCluster cluster = scenario.cluster();
                    String change = scenario.oneOf(List.of("scale down", "kill a pod", "delete"));
                    Rules.apply(scenario)
                            .step("create a set of 2", () -> cluster.client().create(SET, set(2, "{}")));
                    int wanted =
                            switch (change) {
                                case "scale down" -> {
                                    scenario.step(
                                            change, () -> Rules.patchIfThere(cluster, SET, "spec: {replicas: 1}"));
                                    yield 1;
                                }
                                case "kill a pod" -> {
                                    scenario.step(change, () -> Rules.killAPod(cluster));
                                    yield 2;
                                }
                                default -> {
                                    scenario.step(change, () -> cluster.client().delete(SET, GUEST));
                                    yield 0;
                                }
                            };
                    scenario.eventually(
                                    wanted + " are ready, and there is no other",
                                    () -> Rules.ready(cluster) == wanted
                                            && cluster.list(VMI).size() == wanted)
                            .eventually(
                                    "the status says so",
                                    () -> cluster.list(SET).stream()
                                            .allMatch(set -> set.status().readyReplicas() == active(cluster)));
                })
                .seeds(20)
                .run();
    }

    @Test
    void scalingFromTwoToFiftyMakesExactlyFortyEight() {
        Simulation.of(scenario -> {
                    FakeCluster cluster = Rig.withKinds(scenario.cluster());
                    Multiset<String> made = HashMultiset.create();
                    cluster.onWrite(write -> write.after(VMI)
                            .filter(replica -> write.before().isEmpty())
                            .flatMap(replica -> cluster.find(SET, GUEST)
                                    .filter(set -> replica.metadata().isControlledBy(set.metadata())))
                            .ifPresent(set -> made.add(set.metadata().uid())));
                    scenario.controllers(manager -> ReplicaSetController.register(manager, 2))
                            .step("create a set of 2", () -> cluster.client().create(SET, set(2, "{}")))
                            .step("scale to 50", () -> cluster.client().scale(SET, GUEST, 50))
                            .always(
                                    "no set ever makes more than 50",
                                    () -> made.entrySet().stream().allMatch(set -> set.getCount() <= 50))
                            .eventually("there are 50", () -> active(cluster) == 50);
                })
                .seeds(20)
                .run();
    }
}
