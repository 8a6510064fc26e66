package io.windlass.examples.website;

import static io.windlass.examples.website.WebsiteController.WEBSITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kubernetes.client.openapi.models.V1Deployment;
import io.windlass.client.Patch;
import io.windlass.connect.Connection;
import io.windlass.controller.Manager;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kinds;
import io.windlass.testkit.controlplane.AuditLog;
import io.windlass.testkit.controlplane.ChildProcess;
import io.windlass.testkit.controlplane.ControlPlaneExtension;
import io.windlass.testkit.proxy.FaultProxy;
import io.windlass.testkit.proxy.ProxyFault;
import io.windlass.testkit.proxy.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The controller on a real API server. No controller manager runs, so the test reports the pods as ready itself. */
class WebsiteControllerIT {
    private static final Duration LIMIT = Duration.ofMinutes(1);

    @RegisterExtension
    static final ControlPlaneExtension cluster = ControlPlaneExtension.shared();

    @BeforeEach
    void createTheWebsite() throws IOException {
        cluster.apply(Files.readString(Path.of("website-crd.yaml")));
        cluster.apply(Files.readString(Path.of("website.yaml")));
    }

    @Test
    void aWebsiteGetsADeploymentAndReportsItsReadyPods() {
        try (Manager manager = manager(cluster.connection())) {
            manager.start();
            await().atMost(LIMIT).until(() -> deployment().isPresent());
            assertThat(deployment().orElseThrow().getSpec().getReplicas()).isEqualTo(2);

            JsonObject ready = JsonObject.parse("{\"status\": {\"replicas\": 2, \"readyReplicas\": 2}}");
            cluster.client()
                    .patch(
                            Kinds.DEPLOYMENT,
                            cluster.key("blog"),
                            Patch.merge(ready).onStatus());
            await().atMost(LIMIT).until(() -> status().number("readyReplicas", 0) == 2);

            cluster.client().delete(Kinds.DEPLOYMENT, cluster.key("blog"));
            await().atMost(LIMIT).until(() -> deployment().isPresent() && status().number("readyReplicas", -1) == 0);
        }
    }

    @Test
    void aLostReplyAndALateWatchDoubleNothing() {
        AuditLog audit = cluster.plane().audit().in(cluster.namespace());
        try (FaultProxy proxy = FaultProxy.start(cluster.plane().admin())) {
            proxy.delayWatch(Kinds.DEPLOYMENT, Duration.ofSeconds(1));
            ProxyFault lost =
                    proxy.dropReplies(Traffic.to(Kinds.DEPLOYMENT).writes().first(1));
            try (Manager manager = manager(proxy.connection())) {
                manager.start();
                await().atMost(LIMIT).until(() -> status().has("readyReplicas"));
            }
            assertThat(lost.hits()).isOne();
        }
        assertThat(audit.of(Kinds.DEPLOYMENT).creations()).hasSize(1);
    }

    @Test
    void theJarFindsItsClusterThroughKubeconfig(@TempDir Path folder) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder command = new ProcessBuilder(java, "-jar", "target/first-controller.jar");
        command.environment()
                .put("KUBECONFIG", cluster.plane().admin().kubeconfig().toString());
        try (ChildProcess controller = ChildProcess.start(command, folder.resolve("log"))) {
            controller.awaitReady(LIMIT, () -> status().has("readyReplicas"));
        }
        assertThat(deployment()).isPresent();
    }

    private static Manager manager(Connection connection) {
        Manager manager = Manager.builder(connection)
                .caches(options -> options.inNamespace(cluster.namespace()))
                .build();
        WebsiteController.register(manager);
        return manager;
    }

    private static Optional<V1Deployment> deployment() {
        return cluster.client().get(Kinds.DEPLOYMENT, cluster.key("blog"));
    }

    private static JsonObject status() {
        return cluster.client()
                .get(WEBSITE.raw(), cluster.key("blog"))
                .orElseThrow()
                .object("status");
    }
}
