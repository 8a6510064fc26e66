package io.windlass.cdi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.windlass.cdi.worker.PodProgress;
import io.windlass.cdi.worker.Progress;
import io.windlass.daemon.certificates.Identity;
import io.windlass.daemon.certificates.Issuer;
import io.windlass.daemon.certificates.KeyType;
import io.windlass.daemon.certificates.Subject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;

class PodProgressTest {
    private static final byte[] METRICS = """
            # TYPE progress counter
            progress_other{ownerUID="mine"} 1
            progress{ownerUID="earlier"} 99
            progress{ownerUID="mine"} NaN
            progress{ownerUID="mine"} 45.2
            """.getBytes(UTF_8);

    @Test
    void aReadingNeverHoldsUpItsCallerAndWakesItWhenItArrives() throws Exception {
        CompletableFuture<Void> asked = new CompletableFuture<>();
        CompletableFuture<Void> mayAnswer = new CompletableFuture<>();
        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(selfSigned()));
        server.createContext("/metrics", exchange -> {
            try (exchange) {
                asked.complete(null);
                mayAnswer.join();
                exchange.sendResponseHeaders(200, METRICS.length);
                exchange.getResponseBody().write(METRICS);
            }
        });
        server.start();
        try {
            PodProgress progress = new PodProgress();
            AtomicInteger wakes = new AtomicInteger();
            Progress.Meter meter = new Progress.Meter(
                    server.getAddress().getAddress().getHostAddress(),
                    server.getAddress().getPort(),
                    "progress",
                    "mine");
            await().atMost(Duration.ofSeconds(60)).untilAsserted(() -> {
                assertThat(progress.latest(meter, wakes::incrementAndGet)).isEmpty();
                assertThat(asked).isDone();
            });

            mayAnswer.complete(null);
            await().atMost(Duration.ofSeconds(60)).untilAsserted(() -> {
                assertThat(progress.latest(meter, wakes::incrementAndGet)).hasValue(45.2);
                assertThat(wakes).hasValue(1);
            });
        } finally {
            mayAnswer.complete(null);
            server.stop(0);
        }
    }

    private static SSLContext selfSigned() throws GeneralSecurityException, IOException {
        Identity identity = Issuer.of(KeyType.RSA_2048)
                .selfSigned(
                        Subject.server("helper", List.of("helper")),
                        Instant.now(),
                        Instant.now().plusSeconds(600));
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setKeyEntry("helper", identity.key(), new char[0], new X509Certificate[] {identity.certificate()});
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, new char[0]);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        return context;
    }
}
