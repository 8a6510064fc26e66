package io.windlass.sandbox.standin;

import com.google.common.base.Suppliers;
import io.windlass.daemon.certificates.Identity;
import io.windlass.daemon.certificates.Issuer;
import io.windlass.daemon.certificates.KeyType;
import io.windlass.daemon.certificates.Subject;
import io.windlass.json.JsonObject;
import io.windlass.resource.ObjectKey;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives each pod that reports progress a loopback address of its own, and serves the metric there. */
final class ProgressPorts implements AutoCloseable {
    static final String LABEL = "prometheus.cdi.kubevirt.io";

    /** Long enough for a controller that asks every two seconds to see a transfer under way. */
    static final Duration TRANSFER_TIME = Duration.ofSeconds(5);

    private static final Logger LOG = LoggerFactory.getLogger(ProgressPorts.class);

    /** CDI's helpers sign their own certificates, with RSA. */
    private final Supplier<Identity> identity = Suppliers.memoize(() -> Issuer.of(KeyType.RSA_2048)
            .selfSigned(
                    Subject.server("stand-in", List.of("localhost")),
                    Instant.now(),
                    Instant.now().plus(Duration.ofDays(365))));

    private final Map<ObjectKey, Https> servers = new ConcurrentHashMap<>();

    /** Returns the address, if the pod reports progress and its port is free. */
    Optional<String> open(Pod pod) {
        JsonObject port =
                Trees.entry(pod.container().array("ports"), "name", "metrics").orElse(null);
        if (port == null || pod.metadata().label(LABEL).isEmpty()) {
            return Optional.empty();
        }
        int hash = pod.metadata().uid().hashCode();
        String address = "127." + (128 + (hash >>> 16 & 126)) + "." + (hash >>> 8 & 255) + "." + (1 + (hash & 127));
        Instant start = Instant.now();
        close(pod.metadata().key());
        try {
            InetSocketAddress socket = new InetSocketAddress(address, (int) port.number("containerPort", 0));
            servers.put(pod.metadata().key(), new Https(socket, identity.get(), request -> metric(pod, start)));
            return Optional.of(address);
        } catch (IOException e) {
            LOG.warn("The stand-in shows no progress for {}: {}", pod.metadata().key(), e.getMessage());
            return Optional.empty();
        }
    }

    private static Https.Reply metric(Pod pod, Instant start) {
        double percent = 100.0 * Duration.between(start, Instant.now()).toMillis() / TRANSFER_TIME.toMillis();
        String name = pod.variable("UPLOAD_URL").isEmpty() ? "import" : "clone";
        return new Https.Reply(
                200,
                "text/plain",
                String.format(
                        Locale.ROOT,
                        "kubevirt_cdi_%s_progress_total{ownerUID=\"%s\"} %.2f\n",
                        name,
                        pod.variable("OWNER_UID"),
                        Math.min(percent, 99)));
    }

    void close(ObjectKey pod) {
        Https server = servers.remove(pod);
        if (server != null) {
            server.close();
        }
    }

    @Override
    public void close() {
        servers.keySet().forEach(this::close);
    }
}
