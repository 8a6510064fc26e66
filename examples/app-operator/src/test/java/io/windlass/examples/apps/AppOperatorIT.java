package io.windlass.examples.apps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.windlass.client.Client;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.controlplane.Account;
import io.windlass.testkit.controlplane.AuditEntry;
import io.windlass.testkit.controlplane.AuditLog;
import io.windlass.testkit.controlplane.ChildProcess;
import io.windlass.testkit.controlplane.ControlPlaneExtension;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The jar on a real API server, as its own service account. The test plays the load balancer and the pods. */
class AppOperatorIT {
    private static final Duration LIMIT = Duration.ofMinutes(2);
    private static final String NAME = "app-operator";

    @RegisterExtension
    static final ControlPlaneExtension cluster = ControlPlaneExtension.shared();

    @TempDir
    Path folder;

    @Test
    void anAppLivesAndGoesUnderExactlyTheRightsInTheManifest() throws Exception {
        cluster.apply(Path.of("deploy/crd.yaml"));
        List<JsonObject> rbac = cluster.apply(Path.of("deploy/rbac.yaml"));
        cluster.apply(Path.of("app.yaml"));
        Account account = cluster.plane().serviceAccount(NAME, NAME);
        AuditLog audit = cluster.plane().audit().by(account);
        Client client = cluster.client();
        ObjectKey shop = cluster.key("shop");
        Path record = folder.resolve("shop." + cluster.namespace() + ".app.hosts");

        try (ChildProcess operator = start(account)) {
            operator.awaitReady(LIMIT, () -> client.get(Kinds.SERVICE, shop).isPresent());
            client.update(Kinds.SERVICE, shop, service -> service.status(Samples.reachableAt("192.0.2.1")));
            client.update(Rollout.KIND, shop, old -> new Rollout(old.metadata(), old.spec(), Samples.completed(old)));
            operator.awaitReady(
                    LIMIT, () -> client.get(App.KIND, shop).orElseThrow().isReady());
            assertThat(record).hasContent("192.0.2.1 shop." + cluster.namespace() + ".apps.internal");
            assertThat(audit.of(Kinds.SERVICE).writes()).hasSize(1);

            String revision = client.get(Rollout.KIND, shop).orElseThrow().revision();
            client.update(Secret.KIND, cluster.key("shop-keys"), Samples::rotated);
            await().atMost(LIMIT)
                    .untilAsserted(
                            () -> assertThat(metrics(operator)).contains("app_rollouts_total 1.0", "app_unready 1.0"));
            assertThat(client.get(Rollout.KIND, shop).orElseThrow().revision()).isNotEqualTo(revision);

            client.update(App.KIND, shop, app -> Samples.scaled(app, 1));
            operator.awaitReady(
                    LIMIT, () -> client.get(Kinds.POD_DISRUPTION_BUDGET, shop).isEmpty());

            client.delete(App.KIND, shop);
            operator.awaitReady(LIMIT, () -> client.get(App.KIND, shop).isEmpty());
            assertThat(record).doesNotExist();

            operator.signal(ChildProcess.Signal.TERM);
            assertThat(operator.awaitExit(LIMIT)).isZero();
        }
        assertThat(client.get(Kinds.LEASE, ObjectKey.of(NAME, NAME))
                        .orElseThrow()
                        .getSpec()
                        .getHolderIdentity())
                .isEmpty();
        assertThat(audit.refusals()).isEmpty();
        // These are for a lost reply or a conflict, a stricter cluster, a repeated event and a standby.
        await().atMost(LIMIT)
                .untilAsserted(() -> assertThat(unused(rbac, audit))
                        .isSubsetOf(
                                "get apps",
                                "get configmaps",
                                "get services",
                                "get poddisruptionbudgets",
                                "update apps/finalizers",
                                "patch events",
                                "watch leases"));
    }

    private ChildProcess start(Account account) {
        var command = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-jar",
                "target/app-operator.jar",
                "--kubeconfig=" + account.kubeconfig(),
                "--hosts-folder=" + folder,
                "--listen=127.0.0.1",
                "--port=0",
                // So that a slow machine cannot cost it the lease.
                "--leader-elect-lease-duration=10m",
                "--leader-elect-renew-deadline=5m");
        return ChildProcess.start(command, folder.resolve("log"));
    }

    private static String metrics(ChildProcess operator) throws IOException, InterruptedException {
        Matcher address = Pattern.compile("metrics at (http://[0-9.:]+)").matcher(operator.output());
        assertThat(address.find()).as("the log names the port").isTrue();
        var request = HttpRequest.newBuilder(URI.create(address.group(1) + "/metrics"))
                .build();
        return HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.ofString())
                .body();
    }

    private static Set<String> unused(List<JsonObject> rbac, AuditLog audit) {
        Set<String> rights = new TreeSet<>();
        for (JsonObject rule : rbac.stream()
                .flatMap(role -> role.array("rules").objects().stream())
                .toList()) {
            for (String resource : rule.array("resources").strings()) {
                rule.array("verbs").strings().forEach(verb -> rights.add(verb + " " + resource));
            }
        }
        assertThat(rights).isNotEmpty();
        for (AuditEntry request : audit.requests()) {
            String resource = request.resource().replaceFirst("\\..*", "")
                    + (request.subresource().isEmpty() ? "" : "/" + request.subresource());
            rights.remove(request.verb() + " " + resource);
            if (request.code() == 201) {
                rights.remove("create " + resource);
            }
        }
        return rights;
    }
}
