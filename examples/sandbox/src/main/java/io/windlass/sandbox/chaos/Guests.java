package io.windlass.sandbox.chaos;

import io.windlass.json.JsonObject;
import io.windlass.sandbox.acceptance.Examples;
import java.util.List;

/** What a user does with machines, migrations and replica sets. */
record Guests(User user) {
    private static final int MOST_REPLICAS = 4;

    /** Starts a machine, restarts it in both ways, and deletes it. */
    void lifeOfAMachine(String name) {
        Stored machine = start(name, Examples.manifest("machine"));
        user.rest();
        user.setSpec(machine, runStrategy("Halted"));
        user.await(
                machine,
                "stop",
                (now, cluster) -> shows(now, "Stopped")
                        && cluster.get(Sort.INSTANCE, now.key()).isEmpty());
        user.setSpec(machine, runStrategy("Always"));
        awaitGuest(machine);
        user.rest();
        user.delete(user.find(Sort.INSTANCE, machine.key()));
        awaitGuest(machine);
        user.rest();
        user.delete(machine);
    }

    Stored start(String name, JsonObject manifest) {
        Stored machine =
                user.create(Sort.MACHINE, name, manifest.edit("spec", spec -> spec.with("runStrategy", "Always")));
        awaitGuest(machine);
        return machine;
    }

    private void awaitGuest(Stored machine) {
        user.await(machine, "run", Guests::runs);
        user.got("starts of a machine");
    }

    /** Returns whether the machine's guest is ready, in exactly one live pod. */
    static boolean runs(Stored machine, Cluster cluster) {
        return shows(machine, "Running")
                && cluster.get(Sort.INSTANCE, machine.key())
                        .filter(instance -> instance.phase().equals("Running") && instance.holds("Ready"))
                        .filter(instance ->
                                cluster.liveLaunchersOf(instance.uid()).size() == 1)
                        .isPresent();
    }

    /** Asks for more migrations at once than the limits allow, and sometimes cancels one. */
    void migrateAll(List<Stored> machines, String name) {
        List<Stored> migrations = machines.stream()
                .map(machine -> machine.key().name())
                .map(guest -> user.create(
                        Sort.MIGRATION,
                        name + "-" + guest,
                        Examples.manifest("migration").edit("spec", spec -> spec.with("vmiName", guest))))
                .toList();
        int cancelled = user.choose(2 * migrations.size());
        if (cancelled < migrations.size()) {
            user.rest();
            user.delete(migrations.get(cancelled));
            user.got("migrations deleted");
        }
        for (int i = 0; i < migrations.size(); i++) {
            if (i != cancelled) {
                user.awaitSuccess(migrations.get(i));
                user.got("migrations");
            }
        }
        machines.forEach(machine -> user.await(machine, "run in one pod again", Guests::runs));
    }

    /** Scales a set a few times, and deletes it. */
    void lifeOfASet(String name) {
        Stored set = user.create(Sort.SET, name, Examples.manifest("replica-set"));
        awaitReplicas(set, WantedInstances.wantedBy(set));
        for (int i = 0; i < 3; i++) {
            user.rest();
            int replicas = user.choose(MOST_REPLICAS + 1);
            user.setSpec(set, JsonObject.EMPTY.with("replicas", replicas));
            awaitReplicas(set, replicas);
        }
        user.delete(set);
    }

    private void awaitReplicas(Stored set, long count) {
        user.await(
                set,
                "have " + count + " ready replicas",
                (now, cluster) -> now.status().number("readyReplicas", 0) == count
                        && cluster.controlledBy(now.uid(), Sort.INSTANCE).count() == count);
        user.got("scalings of a set");
    }

    private static boolean shows(Stored machine, String state) {
        return machine.status().string("printableStatus").equals(state);
    }

    private static JsonObject runStrategy(String strategy) {
        return JsonObject.EMPTY.with("runStrategy", strategy);
    }
}
