package io.windlass.daemon.http;

import com.google.common.base.Suppliers;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.windlass.client.Client;
import io.windlass.client.Transport;
import io.windlass.controller.Manager;
import io.windlass.daemon.process.ProcessMeters;
import io.windlass.election.ElectionStatus;
import io.windlass.election.Elector;
import io.windlass.health.CacheHealth;
import io.windlass.health.ControllerHealth;
import io.windlass.health.Health;
import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.serving.Port;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Answers {@code /healthz}, {@code /readyz}, {@code /leader} and {@code /metrics}. */
public final class Probes {
    private final Manager manager;
    private final Optional<Elector> elector;
    private final PrometheusMeterRegistry meters;

    private final Transport control;
    private final Supplier<JsonObject> apiServer;
    private final MetricsPage page;
    private volatile boolean stopping;

    /**
     * How {@code /metrics} and {@code /leader} answer.
     *
     * @param metricsStayLocal for a port that other hosts reach in clear, because the kubelet must
     */
    public record Policy(boolean metricsStayLocal, boolean metricsAuth, boolean standbyUnavailable) {}

    /**
     * Creates the probes.
     *
     * @param control has its own request budget, so that a busy daemon does not look dead
     * @param outage asks the API server, and returns why it does not answer
     */
    public Probes(
            Manager manager,
            Optional<Elector> elector,
            Transport control,
            PrometheusMeterRegistry meters,
            Supplier<Optional<String>> outage) {
        this.manager = manager;
        this.elector = elector;
        this.meters = meters;
        this.control = control;
        this.apiServer = Suppliers.memoizeWithExpiration(() -> connectivity(outage.get()), Duration.ofSeconds(1));
        this.page = new MetricsPage(Suppliers.memoize(this::addProcessMeters));
    }

    /** Serves the four paths. {@code /healthz} also has the main's own fields, which replace none of the daemon's. */
    public void serveOn(Port port, Policy policy, Map<String, Supplier<String>> healthFields) {
        port.get("/healthz", call -> liveness(healthFields));
        port.get("/readyz", call -> readiness());
        port.get("/leader", call -> leadership(policy));
        Optional<MetricsAccess> access =
                policy.metricsAuth() ? Optional.of(new MetricsAccess(Client.over(control))) : Optional.empty();
        port.get(
                "/metrics",
                call -> policy.metricsStayLocal() && !call.client().isLoopbackAddress()
                        ? Port.Reply.text(
                                403,
                                "metrics go to other hosts only over TLS: give the daemon a certificate or --tls-self-signed")
                        : access.flatMap(guard -> guard.refusal(call.authorization()))
                                .orElseGet(page::reply));
    }

    public void beginStop() {
        stopping = true;
    }

    private static JsonObject connectivity(Optional<String> outage) {
        return JsonObject.EMPTY
                .with("connectivity", outage.isEmpty() ? "ok" : "failed")
                .with("error", outage.map(Json::of).orElse(null));
    }

    private Port.Reply liveness(Map<String, Supplier<String>> fields) {
        JsonObject server = apiServer.get();
        Health health = manager.health();
        JsonObject report = report(health).with("apiserver", server);
        for (Map.Entry<String, Supplier<String>> field : fields.entrySet()) {
            report = report.has(field.getKey())
                    ? report
                    : report.with(field.getKey(), field.getValue().get());
        }
        return Port.Reply.json(server.has("error") || !health.isAlive() ? 500 : 200, report);
    }

    /** A kind that the cluster lacks holds up only its own controllers, so it counts only if that leaves none. */
    private Port.Reply readiness() {
        Health health = manager.health();
        boolean listed = health.caches().stream()
                .allMatch(cache -> (cache.state() == CacheHealth.State.SYNCED
                                && !health.missingKinds().contains(cache.kind()))
                        || cache.state() == CacheHealth.State.ABSENT);
        boolean useful = health.controllers().isEmpty()
                || health.controllers().stream()
                        .anyMatch(controller -> controller.waitingFor().isEmpty());
        boolean ready = listed && useful && !stopping;
        return Port.Reply.json(ready ? 200 : 503, report(health).with("ready", ready));
    }

    private Port.Reply leadership(Policy policy) {
        boolean leading = manager.isLeading();
        return Port.Reply.json(
                leading || !policy.standbyUnavailable() ? 200 : 503,
                JsonObject.EMPTY.with("apiserver", JsonObject.EMPTY.with("leader", String.valueOf(leading))));
    }

    /** At the first scrape, since the JVM's management classes take long to load. */
    private PrometheusMeterRegistry addProcessMeters() {
        ProcessMeters.register(meters);
        return meters;
    }

    private static JsonObject report(ElectionStatus election) {
        JsonObject report =
                JsonObject.EMPTY.with("state", election.state().name()).with("leader", election.leader());
        return election.problem().isEmpty() ? report : report.with("problem", election.problem());
    }

    private JsonObject report(Health health) {
        return JsonObject.EMPTY
                .with(
                        "election",
                        elector.map(Elector::status).map(Probes::report).orElse(null))
                .with("leading", health.leading())
                .with("failures", JsonArray.ofStrings(health.failures()))
                .with("missingKinds", JsonArray.ofStrings(health.missingKinds()))
                .with(
                        "controllers",
                        JsonArray.of(health.controllers().stream()
                                .map(Probes::report)
                                .toList()))
                .with(
                        "caches",
                        JsonArray.of(
                                health.caches().stream().map(Probes::report).toList()));
    }

    private static JsonObject report(ControllerHealth controller) {
        return JsonObject.EMPTY
                .with("name", controller.name())
                .with("running", controller.running())
                .with("queued", controller.queued())
                .with("waitingFor", JsonArray.ofStrings(controller.waitingFor()));
    }

    private static JsonObject report(CacheHealth cache) {
        JsonObject report = JsonObject.EMPTY
                .with("kind", cache.kind())
                .with("state", cache.state().name())
                .with("objects", cache.objects())
                .with("connected", cache.connected())
                .with("stalenessSeconds", cache.staleness().toSeconds());
        return cache.problem().isEmpty() ? report : report.with("problem", cache.problem());
    }
}
