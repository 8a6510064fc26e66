package io.windlass.sandbox.chaos;

import com.google.common.util.concurrent.Uninterruptibles;
import io.windlass.testkit.controlplane.Account;
import io.windlass.time.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries bytes to the API server unread, so a daemon speaks TLS and HTTP/2 with the real server. It can cut or stall
 * a connection, which hits all the watches and writes that share it. Safe for any thread.
 */
final class Tunnel implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Tunnel.class);

    private final Threads threads = new Threads("chaos-tunnel");
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final URI server;
    private final ServerSocket listener;
    private final Path kubeconfig;
    private volatile long stalledUntil = System.nanoTime();

    Tunnel(Account account) {
        this.server = URI.create(account.server());
        try {
            this.listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
            this.kubeconfig = Files.createTempFile(account.kubeconfig().resolveSibling(""), "tunnel-", ".kubeconfig");
            String address = "https://" + server.getHost() + ":" + listener.getLocalPort();
            Files.writeString(kubeconfig, Files.readString(account.kubeconfig()).replace(account.server(), address));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot open a tunnel to " + server, e);
        }
        threads.newThread(this::accept).start();
    }

    Path kubeconfig() {
        return kubeconfig;
    }

    /** Holds back all bytes, in both directions, with the sockets open. */
    void stall(Duration length) {
        stalledUntil = System.nanoTime() + length.toNanos();
    }

    /** Closes every open connection. What a stall held back in them is lost. */
    void cut() {
        sockets.forEach(this::close);
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                connect(listener.accept());
            } catch (IOException e) {
                log.debug("the tunnel made no connection", e);
            }
        }
    }

    private void connect(Socket daemon) throws IOException {
        sockets.add(daemon);
        try {
            Socket apiServer = new Socket(server.getHost(), server.getPort());
            sockets.add(apiServer);
            threads.newThread(() -> carry(daemon, apiServer)).start();
            threads.newThread(() -> carry(apiServer, daemon)).start();
        } catch (IOException e) {
            close(daemon);
            throw e;
        }
    }

    private void carry(Socket from, Socket to) {
        byte[] buffer = new byte[16 << 10];
        try {
            to.setTcpNoDelay(true);
            for (int read; (read = from.getInputStream().read(buffer)) >= 0; ) {
                Uninterruptibles.sleepUninterruptibly(stalledUntil - System.nanoTime(), TimeUnit.NANOSECONDS);
                to.getOutputStream().write(buffer, 0, read);
            }
        } catch (IOException e) {
            log.debug("a tunnelled connection ended", e);
        } finally {
            close(from);
            close(to);
        }
    }

    private void close(Closeable socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            log.debug("cannot close a socket of the tunnel", e);
        }
    }

    @Override
    public void close() {
        close(listener);
        cut();
    }
}
