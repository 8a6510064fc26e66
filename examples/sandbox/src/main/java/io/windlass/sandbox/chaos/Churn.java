package io.windlass.sandbox.chaos;

import io.windlass.client.Client;
import io.windlass.json.JsonObject;
import io.windlass.resource.ObjectKey;
import io.windlass.sandbox.acceptance.Examples;
import io.windlass.time.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The workload: a few VMs that stay, and users who each make, use and delete something, again and again. */
final class Churn {
    private static final ObjectKey INSTALLATION = ObjectKey.of("kubevirt", "kubevirt");
    private static final ObjectKey REPAIRED = INSTALLATION.sibling("kubevirt-prometheus-metrics");
    private static final int MIGRANTS = 4;

    private final Client client;
    private final Checker checker;
    private final Run run;
    private final Random seeds;
    private final User owner;
    private final List<Stored> residents = new ArrayList<>();
    private final List<Thread> users = new ArrayList<>();
    private final Threads threads = new Threads("chaos-user");
    private volatile boolean ending;

    Churn(Client client, Checker checker, Run run, long seed) {
        this.client = client;
        this.checker = checker;
        this.run = run;
        this.seeds = new Random(seed);
        this.owner = new User(client, checker, run, seeds.nextLong());
    }

    /** Lowers the migration limits. Once that shows, the checker has caught up with the installation. */
    void prepare() {
        JsonObject limits = JsonObject.EMPTY
                .with("parallelMigrationsPerCluster", MigrationLimits.PER_CLUSTER)
                .with("parallelOutboundMigrationsPerNode", MigrationLimits.PER_NODE);
        Stored installation = owner.find(Sort.INSTALLATION, INSTALLATION);
        owner.setSpec(installation, JsonObject.EMPTY.edit("configuration", it -> it.with("migrations", limits)));
        owner.await(
                installation,
                "take the limits",
                (now, cluster) -> isSettled(now)
                        && now.spec().object("configuration", "migrations").equals(limits));
    }

    private static boolean isSettled(Stored installation) {
        return installation.holds("Available")
                && !installation.holds("Progressing")
                && installation.status().number("observedGeneration", 0)
                        == installation.metadata().generation();
    }

    void begin() {
        List<Stored> migrants = IntStream.rangeClosed(1, MIGRANTS)
                .mapToObj(number -> new Guests(owner).start("migrant-" + number, Examples.manifest("machine")))
                .toList();
        residents.addAll(migrants);
        repeat("move", (user, name) -> new Guests(user).migrateAll(migrants, name));
        repeat("machine", (user, name) -> new Guests(user).lifeOfAVm(name));
        repeat("set", (user, name) -> new Guests(user).lifeOfASet(name));
        repeat("pool", (user, name) -> new Guests(user).lifeOfAPool(name));
        repeat("drained", (user, name) -> new Guests(user).drain(name));
        repeat("plugged", (user, name) -> new Hotplugs(user).plugAndUnplug(name));
        repeat("upload", (user, name) -> new Disks(user).upload(name));
        repeat("disk", (user, name) -> new Disks(user).importAndClone(name));
        repeat("diskful", (user, name) -> user.delete(new Guests(user).start(name, Disks.vmWithDisk(name))));
        repeat("saved", (user, name) -> new Restores(user).saveCloneAndRestore(name));
        repeat("repair", (user, name) -> breakInstallation(user));
    }

    private static void breakInstallation(User user) {
        Stored service = user.find(Sort.SERVICE, REPAIRED);
        user.rest();
        user.delete(service);
        user.await(service, "come back", (now, cluster) -> true);
        user.got("repairs of a deleted Service");
        user.rest();
    }

    private void repeat(String prefix, BiConsumer<User, String> story) {
        User user = new User(client, checker, run, seeds.nextLong());
        Thread thread = threads.newThread(() -> run.guard(() -> {
            for (int round = 1; !ending; round++) {
                story.accept(user, prefix + "-" + round);
                user.rest();
            }
        }));
        users.add(thread);
        thread.start();
    }

    /** Lets every user finish, and waits until all that stays is well. */
    void end() {
        ending = true;
        run.await(() -> "the users to finish", () -> users.stream().noneMatch(Thread::isAlive));
        residents.forEach(vm -> owner.await(vm, "run", Guests::runs));
        owner.await(owner.find(Sort.INSTALLATION, INSTALLATION), "be available", (now, cluster) -> isSettled(now));
    }

    /** Deletes the VMs that stayed, and waits until nothing is left of the whole run. */
    void clear() {
        residents.forEach(owner::delete);
        run.await(
                () -> checker.read(Churn::leftovers) + " to go",
                () -> checker.read(Churn::leftovers).isEmpty());
    }

    static List<Stored> leftovers(Cluster cluster) {
        return Stream.of(Sort.values())
                .flatMap(cluster::all)
                .filter(object ->
                        object.sort() == Sort.VOLUME || object.key().namespace().equals(User.NAMESPACE))
                .toList();
    }
}
