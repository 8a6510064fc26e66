package io.windlass.testkit.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.windlass.client.ApiException;
import io.windlass.client.Client;
import io.windlass.client.RefusedException;
import io.windlass.client.Selection;
import io.windlass.client.UnknownOutcomeException;
import io.windlass.client.WatchEvent;
import io.windlass.client.WatchListener;
import io.windlass.json.JsonObject;
import io.windlass.json.Trim;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.controlplane.ChildProcess;
import io.windlass.testkit.controlplane.ControlPlaneExtension;
import io.windlass.testkit.controlplane.Program;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class FaultProxyIT {
    private static final Duration LIMIT = Duration.ofMinutes(2);
    private static final Kind<JsonObject> MAP = Kinds.CONFIG_MAP.raw();

    @RegisterExtension
    static final ControlPlaneExtension cluster = ControlPlaneExtension.shared();

    private FaultProxy proxy;
    private Client client;

    @BeforeEach
    void start() {
        proxy = FaultProxy.start(cluster.plane().admin());
        client = proxy.connection().client();
    }

    @AfterEach
    void stop() {
        client.close();
        proxy.close();
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("windlass-proxy"));
    }

    @Test
    void aDroppedReplyLandsAndIsUnknown() {
        ProxyFault fault = proxy.dropReplies(Traffic.creating(MAP).first(1));
        assertThatThrownBy(() -> client.create(MAP, named("a"))).isInstanceOf(UnknownOutcomeException.class);
        client.create(MAP, named("b"));
        assertThat(client.list(MAP, Selection.in(cluster.namespace()))).hasSize(2);
        assertThat(fault.hits()).isOne();
    }

    @Test
    void aRefusedRequestNeverLandsAndOthersPass() {
        ProxyFault fault = proxy.refuse(Traffic.to(MAP).writes(), 403);
        assertThatThrownBy(() -> client.create(MAP, named("a")))
                .matches(e -> ((ApiException) e).is(RefusedException.Reason.FORBIDDEN));
        client.create(Kinds.SECRET.raw(), named("a"));
        assertThat(client.get(MAP, cluster.key("a"))).isEmpty();
        fault.lift();
        client.create(MAP, named("a"));
    }

    @Test
    void aDelayHoldsOneKindsEventsInOrderUntilLifted() {
        Events maps = watch(MAP);
        Events secrets = watch(Kinds.SECRET);
        ProxyFault lag = proxy.delayWatch(MAP, Duration.ofHours(1));
        client.create(MAP, named("a"));
        client.create(MAP, named("b"));
        client.create(Kinds.SECRET.raw(), named("c"));
        await().atMost(LIMIT).until(() -> secrets.seen.size() == 1 && lag.hits() > 0);
        assertThat(maps.seen).isEmpty();
        lag.lift();
        await().atMost(LIMIT).untilAsserted(() -> assertThat(maps.seen).containsExactly("a", "b"));
    }

    @Test
    void aDelayedEventArrivesByItselfAndNoSooner() {
        Events maps = watch(MAP);
        proxy.delayWatch(MAP, Duration.ofMillis(700));
        long start = System.nanoTime();
        client.create(MAP, named("a"));
        await().atMost(LIMIT).until(() -> maps.seen.size() == 1);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(700));
    }

    @Test
    void aWriteHeldBySilenceLandsAfterItsSenderGaveUp() {
        ProxyFault silence = proxy.goSilent(Traffic.ALL);
        try (Client impatient =
                proxy.connection().withTimeout(Duration.ofSeconds(2)).client()) {
            assertThatThrownBy(() -> impatient.create(MAP, named("late"))).isInstanceOf(UnknownOutcomeException.class);
        }
        assertThat(cluster.client().get(MAP, cluster.key("late"))).isEmpty();
        silence.lift();
        await().atMost(LIMIT)
                .until(() -> cluster.client().get(MAP, cluster.key("late")).isPresent());
    }

    @Test
    void cuttingConnectionsEndsWatches() {
        Events maps = watch(MAP);
        proxy.cutConnections();
        await().atMost(LIMIT).until(maps.closed::get);
    }

    @Test
    void kubectlWorksThroughTheKubeconfig(@TempDir Path folder) {
        ProcessBuilder command = new ProcessBuilder(
                cluster.plane().program(Program.KUBECTL).toString(),
                "--kubeconfig=" + proxy.kubeconfig(),
                "--cache-dir=" + folder,
                "--namespace=" + cluster.namespace(),
                "create",
                "configmap",
                "typed");
        try (ChildProcess kubectl = ChildProcess.start(command, folder.resolve("log"))) {
            assertThat(kubectl.awaitExit(LIMIT)).as(kubectl.output()).isZero();
        }
        assertThat(client.get(MAP, cluster.key("typed"))).isPresent();
    }

    @Test
    void mistakesAreNamed() {
        assertThatThrownBy(() -> Traffic.ALL.verbs("post")).hasMessageContaining("[post]");
        assertThatThrownBy(() -> proxy.refuse(Traffic.ALL, 200)).hasMessageContaining("400 to 599");
    }

    private static JsonObject named(String name) {
        return JsonObject.EMPTY.with(
                "metadata", Metadata.named(cluster.namespace(), name).json());
    }

    private Events watch(Kind<?> kind) {
        Events events = new Events();
        client.watch(kind, Selection.in(cluster.namespace()), Trim.NOTHING, "0", Duration.ofMinutes(10), events);
        await().atMost(LIMIT).until(events.open::get);
        return events;
    }

    private static final class Events implements WatchListener {
        final List<String> seen = new CopyOnWriteArrayList<>();
        final AtomicBoolean open = new AtomicBoolean();
        final AtomicBoolean closed = new AtomicBoolean();

        @Override
        public void opened() {
            open.set(true);
        }

        @Override
        public void event(WatchEvent event) {
            if (event.type() == WatchEvent.Type.ADDED) {
                seen.add(ObjectKey.of(event.object()).name());
            }
        }

        @Override
        public void closed(ApiException failure) {
            closed.set(true);
        }
    }
}
