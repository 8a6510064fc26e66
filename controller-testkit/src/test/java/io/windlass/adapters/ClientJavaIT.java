package io.windlass.adapters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.kubernetes.client.extended.controller.builder.ControllerBuilder;
import io.kubernetes.client.extended.controller.reconciler.Request;
import io.kubernetes.client.extended.controller.reconciler.Result;
import io.kubernetes.client.extended.leaderelection.LeaderElectionConfig;
import io.kubernetes.client.extended.leaderelection.LeaderElectionRecord;
import io.kubernetes.client.extended.leaderelection.LeaderElector;
import io.kubernetes.client.informer.ResourceEventHandler;
import io.kubernetes.client.informer.SharedIndexInformer;
import io.kubernetes.client.informer.cache.Lister;
import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.util.Config;
import io.windlass.cache.CacheOptions;
import io.windlass.controller.Manager;
import io.windlass.election.ClientJavaLock;
import io.windlass.election.Elector;
import io.windlass.election.Lock;
import io.windlass.election.LockKind;
import io.windlass.election.Timing;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.controlplane.ControlPlaneExtension;
import io.windlass.time.Scheduler;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The adapters with client-java's own classes, on a real API server. */
class ClientJavaIT {
    private static final Kind<V1ConfigMap> MAPS = Kinds.CONFIG_MAP;
    private static final ConditionFactory SOON = await().atMost(Duration.ofMinutes(1));

    @RegisterExtension
    static final ControlPlaneExtension cluster = ControlPlaneExtension.shared();

    private final List<String> heard = new CopyOnWriteArrayList<>();

    private final ResourceEventHandler<V1ConfigMap> handler = new ResourceEventHandler<>() {
        @Override
        public void onAdd(V1ConfigMap map) {
            heard.add("add " + colour(map));
        }

        @Override
        public void onUpdate(V1ConfigMap before, V1ConfigMap after) {
            heard.add(colour(before) + " to " + colour(after));
        }

        @Override
        public void onDelete(V1ConfigMap map, boolean unknown) {
            heard.add("delete " + colour(map));
        }
    };

    private static String colour(V1ConfigMap map) {
        return map.getData().get("colour");
    }

    private static void put(String name, String colour) {
        cluster.apply(
                "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {colour: %s}}".formatted(name, colour));
    }

    private static InformerFactory factory() throws IOException {
        return new InformerFactory(
                Config.fromConfig(cluster.plane().admin().kubeconfig().toString())
                        .setReadTimeout(0));
    }

    private static CacheOptions ownNamespace() {
        return CacheOptions.STANDARD.inNamespace(cluster.namespace());
    }

    @Test
    void handlersListersAndIndexesWorkOnOurInformer() throws IOException {
        put("a", "red");
        InformerFactory factory = factory();
        try {
            SharedIndexInformer<V1ConfigMap> informer = factory.informerFor(MAPS, ownNamespace());
            informer.addEventHandler(handler);
            factory.startAllRegisteredInformers();
            SOON.until(informer::hasSynced);
            assertThat(heard).containsExactly("add red");

            informer.addIndexers(Map.of("colour", map -> List.of(colour(map))));
            put("a", "blue");
            put("b", "blue");
            SOON.until(() -> heard.size() == 3);
            Lister<V1ConfigMap> lister = new Lister<>(informer.getIndexer()).namespace(cluster.namespace());
            lister.get("a").getData().put("colour", "scribbled");

            assertThat(lister.list()).extracting(ClientJavaIT::colour).containsExactly("blue", "blue");
            assertThat(lister.get("absent")).isNull();
            assertThat(informer.getIndexer().indexKeys("colour", "blue"))
                    .containsExactlyInAnyOrder(
                            cluster.key("a").toString(), cluster.key("b").toString());
            assertThat(informer.getIndexer().index("colour", lister.get("b"))).hasSize(2);
            assertThat(factory.informerFor(MAPS, ownNamespace())).isSameAs(informer);
            assertThatThrownBy(() -> informer.getIndexer().delete(lister.get("a")))
                    .hasMessageContaining("follows the server");

            cluster.client().delete(MAPS, cluster.key("a"));
            SOON.untilAsserted(
                    () -> assertThat(heard).containsExactly("add red", "red to blue", "add blue", "delete blue"));
        } finally {
            factory.stopAllRegisteredInformers();
        }
    }

    @Test
    void clientJavasControllerWatchFindsOurInformerAndFeedsOurQueue() throws Exception {
        put("a", "red");
        InformerFactory factory = factory();
        try (Scheduler scheduler = Scheduler.system()) {
            factory.informerFor(MAPS, ownNamespace());
            var queue = ClientJava.queue(scheduler);
            var watch = ControllerBuilder.controllerWatchBuilder(V1ConfigMap.class, queue)
                    .build();
            factory.getExistingSharedIndexInformer(watch.getResourceClass())
                    .addEventHandler(watch.getResourceEventHandler());
            factory.startAllRegisteredInformers();

            SOON.until(() -> queue.length() == 1);
            assertThat(queue.get()).isEqualTo(new Request(cluster.namespace(), "a"));
        } finally {
            factory.stopAllRegisteredInformers();
        }
    }

    @Test
    void aHandlersOwnResyncPeriodAndTheTransformAreHonoured() {
        put("a", "red");
        try (Manager manager = manager()) {
            SharedIndexInformer<V1ConfigMap> informer = ClientJava.informer(manager, MAPS);
            informer.setTransform(object -> ((V1ConfigMap) object).putDataItem("colour", "pink"));
            informer.addEventHandlerWithResyncPeriod(handler, 20);
            manager.start();

            SOON.untilAsserted(() -> assertThat(heard).startsWith("add pink", "pink to pink", "pink to pink"));
        }
    }

    @Test
    void theirReconcilerIsRetriedAndHearsOfDeletionsUnderOurManager() {
        put("a", "red");
        try (Manager manager = manager()) {
            Lister<V1ConfigMap> lister =
                    new Lister<>(ClientJava.informer(manager, MAPS).getIndexer());
            ClientJava.reconcile(manager.controller(MAPS), request -> {
                V1ConfigMap map = lister.namespace(request.getNamespace()).get(request.getName());
                heard.add(map == null ? "gone" : colour(map));
                return switch (heard.size()) {
                    case 1 -> null;
                    case 2 -> new Result(true);
                    case 3 -> new Result(true, Duration.ofMillis(10));
                    default -> new Result(false);
                };
            });
            manager.start();
            SOON.until(() -> heard.size() == 4);
            cluster.client().delete(MAPS, cluster.key("a"));

            SOON.untilAsserted(() -> assertThat(heard).containsExactly("red", "red", "red", "red", "gone"));
        }
    }

    @ParameterizedTest
    @EnumSource(LockKind.class)
    void theirElectorOnOurLockTakesOverFromOursAndHandsBack(LockKind kind) throws InterruptedException {
        ObjectKey key = cluster.key("lock");
        Lock lock = new Lock(cluster.client(), kind, key);
        // Far longer than the test's patience, so only a hand-over can pass the lock on.
        Timing timing = new Timing(Duration.ofMinutes(10), Duration.ofMinutes(5), Duration.ofMillis(100));
        LeaderElector theirs = new LeaderElector(new LeaderElectionConfig(
                new ClientJavaLock(lock, "theirs"),
                timing.leaseDuration(),
                timing.renewDeadline(),
                timing.retryPeriod()));
        Thread running = new Thread(
                () -> theirs.run(() -> heard.add("theirs leads"), () -> {}, leader -> heard.add("sees " + leader)));
        try (Elector first = Elector.builder(cluster.connection(), key)
                        .lockKind(kind)
                        .timing(timing)
                        .identity("first")
                        .build();
                Elector second = Elector.builder(cluster.connection(), key)
                        .lockKind(kind)
                        .timing(timing)
                        .build()) {
            first.start();
            SOON.until(first::isLeading);
            running.start();
            SOON.until(() -> heard.contains("sees first"));
            assertThat(heard).doesNotContain("theirs leads");

            first.close();
            SOON.until(() -> heard.contains("theirs leads"));
            second.start();
            SOON.until(() -> second.status().leader().equals("theirs"));

            theirs.close();
            SOON.until(second::isLeading);
        } finally {
            running.interrupt();
            running.join();
        }
    }

    @Test
    void aLockThatIsMissingOrEmptyCanBeTaken() throws Exception {
        ClientJavaLock missing =
                new ClientJavaLock(new Lock(cluster.client(), LockKind.LEASES, cluster.key("missing")), "me");
        cluster.apply("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: empty}}");
        ClientJavaLock empty =
                new ClientJavaLock(new Lock(cluster.client(), LockKind.LEASES, cluster.key("empty")), "me");
        var record = empty.get();

        assertThatThrownBy(missing::get).hasFieldOrPropertyWithValue("code", 404);
        assertThat(record.getHolderIdentity()).isNull();
        record.setHolderIdentity("me");
        assertThat(missing.create(record)).isTrue();
        assertThat(missing.create(record)).isFalse();
        assertThat(empty.update(record)).isTrue();
    }

    @ParameterizedTest
    @EnumSource(LockKind.class)
    void aReleaseOutlastsARenewalWhoseAnswerWasLost(LockKind kind) throws Exception {
        Lock lock = new Lock(cluster.client(), kind, cluster.key("lock"));
        ClientJavaLock mine = new ClientJavaLock(lock, "me");
        mine.create(heldBy("me", 1));
        ClientJavaLock unheard = new ClientJavaLock(lock, "me");
        unheard.get();
        assertThat(unheard.update(heldBy("me", 2))).isTrue();

        assertThat(mine.update(new LeaderElectionRecord())).isTrue();
        assertThat(mine.get().getHolderIdentity()).isNull();
    }

    @Test
    void aReleaseLeavesASuccessorItsLock() throws Exception {
        Lock lock = new Lock(cluster.client(), LockKind.LEASES, cluster.key("lock"));
        new ClientJavaLock(lock, "successor").create(heldBy("successor", 1));
        ClientJavaLock deposed = new ClientJavaLock(lock, "me");
        deposed.get();

        assertThat(deposed.update(new LeaderElectionRecord())).isFalse();
        assertThat(deposed.get().getHolderIdentity()).isEqualTo("successor");
    }

    private static LeaderElectionRecord heldBy(String holder, int renewedAtSecond) {
        return new LeaderElectionRecord(
                holder, 15, Date.from(Instant.EPOCH), Date.from(Instant.ofEpochSecond(renewedAtSecond)), 0);
    }

    private static Manager manager() {
        return Manager.builder(cluster.connection())
                .caches(cache -> ownNamespace())
                .build();
    }
}
