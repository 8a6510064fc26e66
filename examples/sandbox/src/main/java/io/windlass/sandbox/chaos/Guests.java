package io.windlass.sandbox.chaos;

import io.windlass.json.JsonObject;
import io.windlass.sandbox.acceptance.Examples;
import java.util.List;

/** What a user does with VMs, migrations, drains, replica sets and pools. */
record Guests(User user) {
    private static final int MOST_REPLICAS = 4;

    /** Starts a VM, restarts it in both ways, and deletes it. */
    void lifeOfAVm(String name) {
        Stored vm = start(name, Examples.manifest("machine"));
        user.rest();
        user.setSpec(vm, runStrategy("Halted"));
        user.await(
                vm,
                "stop",
                (now, cluster) -> shows(now, "Stopped")
                        && cluster.get(Sort.VMI, now.key()).isEmpty());
        user.setSpec(vm, runStrategy("Always"));
        awaitGuest(vm);
        user.rest();
        user.delete(user.find(Sort.VMI, vm.key()));
        awaitGuest(vm);
        user.rest();
        user.delete(vm);
    }

    Stored start(String name, JsonObject manifest) {
        Stored vm = user.create(Sort.VM, name, manifest.edit("spec", spec -> spec.with("runStrategy", "Always")));
        awaitGuest(vm);
        return vm;
    }

    private void awaitGuest(Stored vm) {
        user.await(vm, "run", Guests::runs);
        user.got("starts of a VM");
    }

    /** Returns whether the VM's guest is ready, in exactly one live pod. */
    static boolean runs(Stored vm, Cluster cluster) {
        return shows(vm, "Running")
                && cluster.get(Sort.VMI, vm.key())
                        .filter(vmi -> vmi.phase().equals("Running") && vmi.holds("Ready"))
                        .filter(vmi -> cluster.liveLaunchersOf(vmi.uid()).size() == 1)
                        .isPresent();
    }

    /** Asks for more migrations at once than the limits allow, and sometimes cancels one. */
    void migrateAll(List<Stored> vms, String name) {
        List<Stored> migrations = vms.stream()
                .map(vm -> vm.key().name())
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
        vms.forEach(vm -> user.await(vm, "run in one pod again", Guests::runs));
    }

    /** Cordons the node of a new guest, and evicts its pod until the guest has moved. */
    void drain(String name) {
        JsonObject manifest = Examples.manifest("machine")
                .edit(
                        "spec",
                        spec -> spec.edit(
                                "template",
                                template -> template.edit("spec", it -> it.with("evictionStrategy", "LiveMigrate"))));
        Stored vm = start(name, manifest);
        String vmi = user.find(Sort.VMI, vm.key()).uid();
        Stored pod = user.read(cluster -> cluster.liveLaunchersOf(vmi).get(0));
        String node = pod.spec().string("nodeName");
        user.setUnschedulable(node, true);
        user.evict(pod);
        user.setUnschedulable(node, false);
        user.await(
                vm,
                "run as the same VMI on another node",
                (now, cluster) -> runs(now, cluster)
                        && cluster.withUid(vmi)
                                .filter(moved ->
                                        !moved.status().string("nodeName").equals(node))
                                .isPresent());
        user.got("drains");
        user.delete(vm);
    }

    /** Scales a set a few times, and deletes it. */
    void lifeOfASet(String name) {
        scaleAndDelete(user.create(Sort.SET, name, Examples.manifest("replica-set")), Sort.VMI);
    }

    /** Scales a pool a few times, and deletes it. */
    void lifeOfAPool(String name) {
        scaleAndDelete(user.create(Sort.POOL, name, Examples.manifest("pool")), Sort.VM);
    }

    private void scaleAndDelete(Stored group, Sort members) {
        awaitReplicas(group, members, WantedVmis.wantedBy(group));
        for (int i = 0; i < 3; i++) {
            user.rest();
            int replicas = user.choose(MOST_REPLICAS + 1);
            user.setSpec(group, JsonObject.EMPTY.with("replicas", replicas));
            awaitReplicas(group, members, replicas);
        }
        user.delete(group);
    }

    private void awaitReplicas(Stored group, Sort members, long count) {
        user.await(
                group,
                "have " + count + " ready replicas",
                (now, cluster) -> now.status().number("readyReplicas", 0) == count
                        && cluster.controlledBy(now.uid(), members).count() == count);
        user.got("scalings of a " + group.sort());
    }

    private static boolean shows(Stored vm, String state) {
        return vm.status().string("printableStatus").equals(state);
    }

    private static JsonObject runStrategy(String strategy) {
        return JsonObject.EMPTY.with("runStrategy", strategy);
    }
}
