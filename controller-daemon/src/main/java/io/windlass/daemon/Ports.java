package io.windlass.daemon;

import static com.google.common.base.Preconditions.checkArgument;

import io.windlass.admission.AdmissionHook;
import io.windlass.controller.Manager;
import io.windlass.daemon.certificates.Identity;
import io.windlass.daemon.http.KeyReports;
import io.windlass.daemon.http.Probes;
import io.windlass.daemon.settings.Settings;
import io.windlass.json.JsonObject;
import io.windlass.serving.Handshakes;
import io.windlass.serving.Port;
import io.windlass.serving.Reviews;
import io.windlass.serving.ServingCertificates;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A daemon's sockets: probes and metrics, webhooks, and the debug port. */
final class Ports implements AutoCloseable {
    private static final String LOOPBACK = "127.0.0.1";

    private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);

    private final ServingOptions options;
    private final ServingCertificates certificates;
    private final Map<String, Port> byPurpose = new LinkedHashMap<>();
    private final Map<String, Webhook> webhooks = new HashMap<>();
    private final Map<String, Supplier<String>> healthFields = new HashMap<>();
    private boolean hasOwnCertificates;
    private volatile @Nullable URI webhookAddress;
    private volatile TlsPolicy tlsPolicy = TlsPolicy.STANDARD;

    Ports(String daemon, ServingOptions options) {
        this.options = options;
        this.certificates = new ServingCertificates(
                daemon, ServingOptions.named(options.certificate), ServingOptions.named(options.key));
    }

    void takeCertificatesFrom(Supplier<Optional<Identity>> source) {
        hasOwnCertificates = true;
        certificates.fallBackOn(source);
    }

    /** Returns whether the user or the main supplies the certificate, and so also the webhooks' registration. */
    boolean hasOwnCertificates() {
        return hasOwnCertificates || ServingOptions.named(options.certificate).isPresent();
    }

    void setTlsPolicy(TlsPolicy policy) {
        tlsPolicy = policy;
    }

    void addHealthField(String name, Supplier<String> value) {
        checkArgument(healthFields.putIfAbsent(name, value) == null, "two health fields have the name %s", name);
    }

    void addWebhook(String path, Webhook webhook) {
        checkArgument(path.startsWith("/"), "the webhook's path %s must begin with /", path);
        checkArgument(webhooks.putIfAbsent(path, webhook) == null, "two webhooks have the path %s", path);
    }

    /** Binds every port, then serves on them. */
    void open(Probes probes, Manager manager, Settings settings) {
        // If the user named certificate files that are missing, fail instead of serving plain HTTP.
        boolean secure =
                certificates.load(settings.isGiven("--tls-cert-file") && !options.selfSigned) || options.selfSigned;
        boolean clearByDefault = !secure && !settings.isGiven("--listen");
        Port main = bind(
                "probes and metrics",
                clearByDefault && !settings.isInPod() ? LOOPBACK : options.listen,
                options.port,
                "--port",
                secure);
        if (options.metricsAuth && !secure && !main.isLoopback()) {
            throw new DaemonException(
                    "--metrics-auth would take tokens in clear from other hosts: give --tls-cert-file and --tls-key-file, --tls-self-signed or --listen="
                            + LOOPBACK);
        }
        probes.serveOn(
                main, new Probes.Policy(clearByDefault, options.metricsAuth, options.standbyUnavailable), healthFields);
        int webhookPort = options.webhookPort(settings, manager.webhooks());
        if (webhookPort != ServingOptions.OFF
                && !(webhooks.isEmpty() && manager.webhooks().isEmpty())) {
            Port port = bindWebhooks(webhookPort, settings);
            webhookAddress = URI.create(port.url());
            webhooks.forEach((path, webhook) -> port.post(path, admission(webhook)));
            Reviews.serve(manager.webhooks(), port);
        }
        if (options.debugPort != ServingOptions.OFF) {
            new KeyReports(manager).serveOn(bind("debugging", LOOPBACK, options.debugPort, "--debug-port", false));
        }
        byPurpose.values().forEach(Port::start);
    }

    /** Unless the user chose the port, a second daemon on the host takes another. */
    private Port bindWebhooks(int number, Settings settings) {
        String address =
                options.webhookHost.equals(LOOPBACK) && !settings.isGiven("--listen") ? LOOPBACK : options.listen;
        try {
            return bind("webhooks", address, number, "--webhook-port", true);
        } catch (DaemonException taken) {
            if (settings.isGiven("--webhook-port")) {
                throw taken;
            }
            return bind("webhooks", address, 0, "--webhook-port", true);
        }
    }

    static Function<Port.Call, Port.Reply> admission(Webhook webhook) {
        return Reviews.admission(request -> {
            var review = new Webhook.Review(
                    request.string("operation"), request.object("object"), request.object("oldObject"), request);
            try {
                return webhook.objection(review)
                        .map(why -> AdmissionHook.denial(400, why))
                        .orElse(JsonObject.EMPTY.with("allowed", true));
            } catch (RuntimeException e) {
                LOG.warn(
                        "Denying a request that could not be judged: {}",
                        Failures.describe(e),
                        Failures.isForeseen(e) ? null : e);
                return AdmissionHook.denial(500, "the request could not be judged: " + Failures.describe(e));
            }
        });
    }

    Optional<URI> webhookAddress() {
        return Optional.ofNullable(webhookAddress);
    }

    String describe() {
        return byPurpose.entrySet().stream()
                .map(port -> port.getKey() + " at " + port.getValue().url())
                .collect(Collectors.joining(", "));
    }

    private Port bind(String purpose, String address, int number, String flag, boolean secure) {
        Port port = listen(
                address,
                number,
                flag,
                secure ? new Handshakes(certificates.context(), parameters -> tlsPolicy.narrow(parameters)) : null);
        byPurpose.put(purpose, port);
        return port;
    }

    /** Binds a socket. {@code flag} is what a user changes if that fails. */
    static Port listen(String address, int number, String flag, @Nullable Handshakes tls) {
        limitRequests();
        InetSocketAddress socket = new InetSocketAddress(address.isEmpty() ? "0.0.0.0" : address, number);
        if (socket.isUnresolved()) {
            throw new DaemonException("cannot listen on " + address
                    + ": there is no such host; give --listen an address of this machine");
        }
        try {
            return Port.bind(socket, tls);
        } catch (IOException e) {
            String why = String.valueOf(e.getMessage());
            String remedy = why.contains("assign")
                    ? "give --listen an address of this machine"
                    : (why.contains("in use") ? "stop what holds the port, or " : "") + "choose another " + flag;
            throw new DaemonException("cannot listen on " + address + ":" + number + ": " + why + "; " + remedy, e);
        }
    }

    /** The JDK's server takes its limits only from system properties, once. A user's own setting stands. */
    private static void limitRequests() {
        Map.of(
                        "jdk.httpserver.maxConnections",
                        String.valueOf(Port.MAX_CONNECTIONS),
                        "sun.net.httpserver.maxReqHeaders",
                        "100",
                        "sun.net.httpserver.maxReqHeaderSize",
                        "65536",
                        "sun.net.httpserver.nodelay",
                        "true")
                .forEach(System.getProperties()::putIfAbsent);
    }

    @Override
    public void close() {
        byPurpose.values().forEach(Port::close);
    }
}
