package io.windlass.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.windlass.daemon.certificates.Identity;
import io.windlass.daemon.certificates.Issuer;
import io.windlass.daemon.certificates.KeyType;
import io.windlass.daemon.certificates.Subject;
import io.windlass.election.Lock;
import io.windlass.election.LockKind;
import io.windlass.json.Json;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kinds;
import io.windlass.testkit.controlplane.ChildProcess.Signal;
import io.windlass.testkit.controlplane.ControlPlaneExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Signals, exit statuses and ports of real processes on a real API server. */
class ProcessIT {
    private static final ConditionFactory SOON = await().atMost(Replica.PATIENCE);

    @RegisterExtension
    static final ControlPlaneExtension cluster = ControlPlaneExtension.shared();

    @TempDir
    Path folder;

    private Replica start(String... flags) {
        return Replica.start(folder, cluster.plane().admin(), cluster.namespace(), flags);
    }

    private static void put(String name, String data) {
        cluster.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {%s}}".formatted(name, data));
    }

    private static String stampOf(String name) {
        return cluster.client()
                .get(SampleDaemon.MAPS, cluster.key(name))
                .orElseThrow()
                .object("data")
                .string("stamp");
    }

    private static String holder() {
        return new Lock(cluster.client(), LockKind.LEASES, cluster.key("sample"))
                .read()
                .orElseThrow()
                .record()
                .holder();
    }

    @Test
    void sigtermDrainsHandsOverAndExitsWithZero() throws IOException {
        Path ready = folder.resolve("ready");
        Path release = folder.resolve("release");
        put("held", "stampMe: x, holdUntil: " + Json.of(release.toString()));
        try (Replica leader = start(
                "--ready-file=" + ready,
                "-v=4",
                "--log-format=json",
                "--drain-timeout=5m",
                "--migrator-image=x",
                "--kube-api-burst=77")) {
            leader.awaitLog("Holding");
            try (Replica standby = start("--stamp=second", "--standby-unavailable", "--controllers=maps")) {
                SOON.until(() -> standby.get("/readyz").statusCode() == 200);
                assertThat(standby.get("/leader").statusCode()).isEqualTo(503);
                assertThat(standby.get("/leader").body()).isEqualTo("{\"apiserver\":{\"leader\":\"false\"}}\n");
                assertThat(leader.get("/leader").body()).isEqualTo("{\"apiserver\":{\"leader\":\"true\"}}\n");
                assertThat(ready).exists();

                leader.process().signal(Signal.TERM);
                leader.awaitLog("maps stops");
                assertThat(leader.get("/readyz").statusCode()).isEqualTo(503);
                assertThat(standby.get("/leader").statusCode()).isEqualTo(503);
                Files.createFile(release);

                assertThat(leader.exitStatus()).isZero();
                assertThat(ready).doesNotExist();
                assertThat(leader.process()
                                .output()
                                .lines()
                                .filter(line -> !line.startsWith("Picked up"))
                                .map(line -> JsonObject.parse(line).string("msg")))
                        .anyMatch(message -> message.contains("wrote first"))
                        .contains(
                                "--migrator-image has no effect. Nothing is migrated.",
                                "The request rate is now 300.0 a second, after a burst of 77");
                SOON.until(() -> stampOf("held").equals("second"));
                assertThat(standby.get("/leader").statusCode()).isEqualTo(200);
            }
        }
    }

    @Test
    void aSecondSignalExitsAtOnce() {
        put("held", "holdUntil: " + Json.of(folder.resolve("never").toString()));
        try (Replica daemon = start("--drain-timeout=1h", "--leader-elect=false")) {
            daemon.awaitLog("Holding");
            daemon.process().signal(Signal.TERM);
            daemon.awaitLog("Stopping on SIGTERM");
            daemon.process().signal(Signal.TERM);

            assertThat(daemon.exitStatus()).isEqualTo(143);
        }
    }

    @Test
    void aLostTermExitsWithOne() {
        try (Replica daemon = start("--leader-elect-retry-period=100ms")) {
            daemon.awaitLog("maps starts");
            cluster.client()
                    .update(
                            Kinds.LEASE.raw(),
                            cluster.key("sample"),
                            lease -> lease.edit("spec", spec -> spec.with("holderIdentity", "other")));

            assertThat(daemon.exitStatus()).isEqualTo(1);
            assertThat(daemon.lastLine())
                    .startsWith("sample: lost the leadership")
                    .endsWith("other has taken it");
        }
    }

    @Test
    void aControllerThatDiesIsNamedAndTheLockReleased() {
        put("fatal", "die: x");
        try (Replica daemon = start()) {
            assertThat(daemon.exitStatus()).isEqualTo(1);
            assertThat(daemon.process().output()).contains("sample: maps died of");
            assertThat(holder()).isEmpty();
        }
    }

    @Test
    void theProbesMetricsAndDebugPortSayWhatIsStuck() throws IOException {
        put("stuck", "throw: no luck");
        try (Replica daemon = start("--debug-port=0")) {
            String keys = daemon.url("debugging") + "/debug/keys";
            SOON.untilAsserted(
                    () -> assertThat(Web.PLAIN.get(keys).body()).contains("BACKING_OFF", "/stuck", "no luck"));
            SOON.until(() -> daemon.get("/readyz").statusCode() == 200);
            JsonObject health = JsonObject.parse(daemon.get("/healthz").body());

            assertThat(health.object("apiserver").string("connectivity")).isEqualTo("ok");
            assertThat(health.array("missingKinds").strings()).containsExactly(SampleDaemon.WIDGETS.toString());
            assertThat(keys).startsWith("http://127.0.0.1:");
            assertThat(Web.PLAIN.get(keys + "?controller=widgets&key=a%2Fb").body())
                    .contains("\"a/b\"", "its controller waits for " + SampleDaemon.WIDGETS);
            assertThat(Web.PLAIN.get(keys + "?controller=nope").body()).contains("there are maps, widgets");
            assertThat(daemon.get("/debug/keys").statusCode()).isEqualTo(404);

            String metrics = daemon.get("/metrics").body();
            assertThat(metrics)
                    .contains(
                            "controller_runtime_max_concurrent_reconciles{controller=\"maps\"} 5",
                            "leader_election_master_status{name=\"sample\"} 1");
            assertThat(Monitoring.unexported(metrics)).isEmpty();
            assertThat(Monitoring.unexported(metrics.replace("workqueue_depth", "other")))
                    .containsExactly("workqueue_depth");
        }
    }

    @Test
    void theApiServerCallsAWebhookAndMetricsNeedARight() throws IOException {
        Issuer issuer = Issuer.of(KeyType.ECDSA_P256);
        Instant start = Instant.now().minusSeconds(60);
        Identity authority = issuer.selfSigned(Subject.authority("test"), start, start.plusSeconds(3600));
        Identity server =
                issuer.issue(authority, Subject.server("sample", List.of("127.0.0.1")), start, authority.notAfter());
        try (Replica daemon = start(
                "--webhook-port=0",
                "--metrics-auth",
                "--tls-cert-file=" + Files.writeString(folder.resolve("tls.crt"), server.certificatePem()),
                "--tls-key-file=" + Files.writeString(folder.resolve("tls.key"), server.keyPem()))) {
            String metrics = daemon.url("metrics") + "/metrics";
            Web web = Web.trusting(authority);
            assertThat(web.get(metrics).statusCode()).isEqualTo(401);
            assertThat(web.get(metrics, "nonsense").statusCode()).isEqualTo(401);
            assertThat(web.get(
                                    metrics,
                                    cluster.plane()
                                            .serviceAccount(cluster.namespace(), "nobody")
                                            .token())
                            .statusCode())
                    .isEqualTo(403);
            assertThat(web.get(metrics, cluster.plane().admin().token()).body()).contains("workqueue_depth");

            cluster.apply("""
                    apiVersion: admissionregistration.k8s.io/v1
                    kind: ValidatingWebhookConfiguration
                    metadata: {name: %1$s}
                    webhooks:
                    - name: sample.example.com
                      clientConfig: {url: "%2$s/validate", caBundle: %3$s}
                      namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %1$s}}
                      rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}]
                      admissionReviewVersions: [v1]
                      sideEffects: None
                    """.formatted(
                            cluster.namespace(),
                            daemon.url("webhooks"),
                            Base64.getEncoder()
                                    .encodeToString(authority.certificatePem().getBytes(UTF_8))));
            SOON.untilAsserted(() -> assertThatThrownBy(() -> put("m" + UUID.randomUUID(), "forbidden: x"))
                    .hasMessageContaining("no forbidden data on CREATE"));
            put("allowed", "stampMe: x");
            SOON.until(() -> stampOf("allowed").equals("first"));
        }
    }
}
