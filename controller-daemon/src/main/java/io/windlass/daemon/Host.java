package io.windlass.daemon;

import io.windlass.connect.Connection;
import io.windlass.controller.Manager;
import io.windlass.daemon.certificates.Identity;
import io.windlass.stability.Experimental;
import java.net.URI;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What a daemon gives its controllers while they are being declared. Add to it only then; what it returns may be kept,
 * and read from any thread.
 */
public final class Host {
    private final Manager manager;
    private final Supplier<Connection> connection;
    private final Commands options;
    private final Ports ports;
    private final Consumer<Connection.Rate> rateChange;

    Host(
            Manager manager,
            Supplier<Connection> connection,
            Commands options,
            Ports ports,
            Consumer<Connection.Rate> rateChange) {
        this.manager = manager;
        this.connection = connection;
        this.options = options;
        this.ports = ports;
        this.rateChange = rateChange;
    }

    /** Returns the manager, which the daemon starts and stops. Its meters are served at {@code /metrics}. */
    public Manager manager() {
        return manager;
    }

    /** Returns the cluster. The {@code manifests} command has none, and throws {@link DaemonException} here. */
    public Connection connection() {
        return connection.get();
    }

    /** Returns the namespace that the daemon is installed in. */
    public String ownNamespace() {
        return options.cluster.ownNamespace();
    }

    /** Returns the value of {@code -v}. */
    public int verbosity() {
        return options.general.verbosity;
    }

    /** Returns the address that webhooks are served at. It is known once the manager runs, unless they are off. */
    @Experimental
    public Optional<URI> webhookAddress() {
        return ports.webhookAddress();
    }

    /**
     * Serves an untyped validating webhook that the main registers itself. {@link Manager#webhooks} is the usual way.
     */
    public void webhook(String path, Webhook webhook) {
        ports.addWebhook(path, webhook);
    }

    /**
     * Takes the HTTPS certificate from here, such as from a cached Secret, whenever there are no certificate files.
     * It is asked at each handshake, on the server's threads; while it has none, a throwaway certificate is used.
     */
    public void servingCertificate(Supplier<Optional<Identity>> source) {
        ports.takeCertificatesFrom(source);
    }

    /** Adds a field to what {@code /healthz} answers. It is asked at each request, on the server's threads. */
    @Experimental
    public void healthField(String name, Supplier<String> value) {
        ports.addHealthField(name, value);
    }

    /** Narrows what the HTTPS ports accept, from the next connection on. It may be called at any time. */
    @Experimental
    public void setTlsPolicy(TlsPolicy policy) {
        ports.setTlsPolicy(policy);
    }

    /**
     * Changes the request rate, at any time. A {@code --client-qps} or {@code --client-burst} that was given stands.
     */
    @Experimental
    public void setRequestRate(Connection.Rate rate) {
        rateChange.accept(rate);
    }
}
