package io.windlass.sandbox.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.windlass.daemon.certificates.Identity;
import io.windlass.json.JsonException;
import io.windlass.json.JsonObject;
import io.windlass.time.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A small HTTPS server. */
final class Https implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Https.class);
    private static final int BACKLOG = 256;

    private final HttpsServer server;
    private final ExecutorService workers = Executors.newCachedThreadPool(new Threads("stand-in-https"));

    /** Answers one request. It may throw a {@link Denial}. */
    interface Route {
        Reply serve(HttpExchange request) throws IOException;
    }

    record Reply(int code, String contentType, String body) {
        static Reply json(JsonObject body) {
            return new Reply(200, "application/json", body.toString());
        }

        static Reply empty(int code) {
            return new Reply(code, "text/plain", "");
        }
    }

    Https(InetSocketAddress address, Identity identity, Route route) throws IOException {
        // Without this every reply waits some 40 ms for the acknowledgement of its headers.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        this.server = HttpsServer.create(address, BACKLOG);
        server.setHttpsConfigurator(new HttpsConfigurator(contextFor(identity)));
        server.setExecutor(workers);
        server.createContext("/", request -> send(request, answer(route, request)));
        server.start();
    }

    static Https onLoopback(Identity identity, Route route) {
        try {
            return new Https(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), identity, route);
        } catch (IOException e) {
            throw new UncheckedIOException("the stand-in cannot listen on loopback", e);
        }
    }

    static JsonObject body(HttpExchange request) throws IOException {
        String text = new String(request.getRequestBody().readAllBytes(), UTF_8);
        return text.isBlank() ? JsonObject.EMPTY : JsonObject.parse(text);
    }

    private static Reply answer(Route route, HttpExchange request) throws IOException {
        Denial denial;
        try {
            return route.serve(request);
        } catch (Denial e) {
            denial = e;
        } catch (JsonException e) {
            denial = new Denial(400, "the body is malformed: " + e.getMessage());
        } catch (RuntimeException e) {
            LOG.warn("The stand-in cannot serve {}", request.getRequestURI().getPath(), e);
            denial = new Denial(500, e.toString());
        }
        return new Reply(denial.code(), "application/json", denial.status().toString());
    }

    private static void send(HttpExchange request, Reply reply) throws IOException {
        try (request) {
            byte[] body = reply.body().getBytes(UTF_8);
            request.getResponseHeaders().set("Content-Type", reply.contentType());
            request.sendResponseHeaders(reply.code(), body.length == 0 ? -1 : body.length);
            if (body.length > 0) {
                request.getResponseBody().write(body);
            }
        }
    }

    private static SSLContext contextFor(Identity identity) throws IOException {
        try {
            char[] password = new char[0];
            KeyStore keys = KeyStore.getInstance("JKS");
            keys.load(null, null);
            keys.setKeyEntry(
                    "server", identity.key(), password, identity.chain().toArray(new Certificate[0]));
            KeyManagerFactory managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            managers.init(keys, password);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(managers.getKeyManagers(), null, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IOException("cannot serve with " + identity, e);
        }
    }

    int port() {
        return server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        workers.shutdownNow();
    }
}
