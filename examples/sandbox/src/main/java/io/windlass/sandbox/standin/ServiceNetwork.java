package io.windlass.sandbox.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import io.windlass.client.ApiException;
import io.windlass.client.Client;
import io.windlass.json.Json;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.time.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A stand-in for the cluster's network, as the API server's egress proxy. The operator's webhooks and API services name
 * a Service, whose address leads nowhere here. This carries those connections to loopback ports, so that the objects
 * can stay exactly as the operator made them, certificates and all. Any other connection is refused.
 */
public final class ServiceNetwork implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ServiceNetwork.class);
    private static final int MAX_HEAD = 4096;
    private static final String CONFIGURATION = """
            apiVersion: apiserver.k8s.io/v1beta1
            kind: EgressSelectorConfiguration
            egressSelections:
              - {name: cluster, connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %s}}}}
            """;

    private final Path folder = Files.createTempDirectory("windlass-net-");
    private final Path socket = folder.resolve("socket");
    private final Path configuration = folder.resolve("egress.yaml");
    private final ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    private final ExecutorService threads = Executors.newCachedThreadPool(new Threads("service-network"));
    private volatile Function<String, OptionalInt> portOfAddress = address -> OptionalInt.empty();

    /** Begins to listen, and refuses every Service until {@link #routeVirtApi} is called. */
    public ServiceNetwork() throws IOException {
        listener.bind(UnixDomainSocketAddress.of(socket));
        Files.writeString(configuration, CONFIGURATION.formatted(Json.of(socket.toString())));
        threads.execute(this::accept);
    }

    /** Returns the flag that sends an API server's connections here. */
    public String apiServerFlag() {
        return "--egress-selector-config-file=" + configuration;
    }

    /** Leads the Service {@code virt-api} of the installation in this namespace to the stand-in. */
    public void routeVirtApi(Client client, String namespace, StandIn standIn) {
        this.portOfAddress = address -> client.get(Kinds.SERVICE.raw(), ObjectKey.of(namespace, "virt-api"))
                .filter(service -> service.object("spec").string("clusterIP").equals(address))
                .map(service -> standIn.installedVirtApiPort(namespace))
                .orElse(OptionalInt.empty());
    }

    private void accept() {
        try {
            while (listener.isOpen()) {
                SocketChannel caller = listener.accept();
                threads.execute(() -> connect(caller));
            }
        } catch (IOException | RejectedExecutionException e) {
            LOG.debug("The service network is closed", e);
        }
    }

    private void connect(SocketChannel caller) {
        try (caller) {
            HostAndPort target = HostAndPort.fromString(readHead(caller).split(" ")[1]);
            OptionalInt port = target.getHost().equals("localhost")
                    ? OptionalInt.of(target.getPort())
                    : portOfAddress.apply(target.getHost());
            if (port.isEmpty()) {
                caller.write(UTF_8.encode("HTTP/1.1 502 Nothing runs there in the sandbox\r\n\r\n"));
                return;
            }
            try (SocketChannel server =
                    SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port.getAsInt()))) {
                server.socket().setTcpNoDelay(true);
                caller.write(UTF_8.encode("HTTP/1.1 200 OK\r\n\r\n"));
                threads.execute(() -> copy(server, caller));
                copy(caller, server);
            }
        } catch (IOException | ApiException | RejectedExecutionException e) {
            LOG.debug("A connection to a service failed", e);
        }
    }

    /** The caller sends nothing more until it is answered, so no byte of the tunnel is read here. */
    private static String readHead(SocketChannel caller) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(MAX_HEAD);
        while (caller.read(buffer) > 0) {
            String head = UTF_8.decode(buffer.duplicate().flip()).toString();
            if (head.startsWith("CONNECT ") && head.endsWith("\r\n\r\n")) {
                return head;
            }
        }
        throw new IOException("not a CONNECT request");
    }

    private static void copy(SocketChannel from, SocketChannel to) {
        ByteBuffer buffer = ByteBuffer.allocate(16 << 10);
        try (to) {
            while (from.read(buffer.clear()) >= 0) {
                to.write(buffer.flip());
            }
        } catch (IOException e) {
            LOG.debug("A connection to a service ended", e);
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        try {
            listener.close();
            for (Path made : List.of(socket, configuration, folder)) {
                Files.deleteIfExists(made);
            }
        } catch (IOException e) {
            LOG.warn("Cannot delete {}: {}", folder, e.toString());
        }
    }
}
