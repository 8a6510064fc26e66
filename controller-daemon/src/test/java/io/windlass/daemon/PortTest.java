package io.windlass.daemon;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.windlass.daemon.certificates.Identity;
import io.windlass.daemon.certificates.Issuer;
import io.windlass.daemon.certificates.KeyType;
import io.windlass.daemon.certificates.Subject;
import io.windlass.daemon.http.MetricsPage;
import io.windlass.serving.Handshakes;
import io.windlass.serving.Port;
import io.windlass.serving.ServingCertificates;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PortTest {
    private final Instant start = Instant.now().minusSeconds(60);
    private final Instant end = start.plusSeconds(3600);
    private final Issuer issuer = Issuer.of(KeyType.ECDSA_P256);
    private final Identity authority = issuer.selfSigned(Subject.authority("test"), start, end);
    private Port port;
    private volatile TlsPolicy policy = TlsPolicy.STANDARD;

    @TempDir
    Path folder;

    @AfterEach
    void closePort() {
        port.close();
    }

    private void open(SSLContext tls) {
        port = Ports.listen(
                "127.0.0.1",
                0,
                "--port",
                tls == null ? null : new Handshakes(tls, parameters -> policy.narrow(parameters)));
        port.get("/ok", call -> Port.Reply.text(200, "ok"));
        port.post("/size", call -> Port.Reply.text(200, "" + call.body().length()));
        port.post("/validate", Ports.admission(review -> {
            checkState(!review.operation().equals("CONNECT"), "unforeseen");
            return Optional.of(review.oldObject().string("why")).filter(why -> !why.isEmpty());
        }));
        port.start();
    }

    /** Returns the status line, or nothing if the connection was dropped. */
    private String raw(String request) throws IOException {
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(port.url()).getPort())) {
            socket.setSoTimeout(60_000);
            socket.getOutputStream().write(request.getBytes(UTF_8));
            return requireNonNullElse(
                    new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine(), "");
        } catch (SocketException reset) {
            return "";
        }
    }

    @Test
    void aWrongPathOrMethodSaysWhatIsRight() throws IOException {
        open(null);

        assertThat(Web.PLAIN.get(port.url() + "/ok/more").body()).contains("there are /ok, /size");
        assertThat(Web.PLAIN.post(port.url() + "/ok", "").statusCode()).isEqualTo(405);
        assertThat(raw("HEAD /ok HTTP/1.1\r\n\r\n")).contains("200");
    }

    @Test
    void aBodyIsServedUpToTheLimitAndRefusedPastIt() throws IOException {
        open(null);
        int over = Port.MAX_BODY_BYTES + 1;

        assertThat(Web.PLAIN
                        .post(port.url() + "/size", "x".repeat(Port.MAX_BODY_BYTES))
                        .body())
                .isEqualTo(Port.MAX_BODY_BYTES + "\n");
        assertThat(raw("POST /size HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n"))
                .contains("413");
        assertThat(raw("POST /size HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n"
                        .formatted(over, "x".repeat(over))))
                .contains("413");
    }

    @Test
    void oversizedHeadersAreRefusedAndTheNextRequestIsServed() throws IOException {
        open(null);

        assertThat(raw("GET /ok HTTP/1.1\r\nX: " + "x".repeat(70_000) + "\r\n\r\n"))
                .doesNotContain("200");
        assertThat(raw("GET /ok HTTP/1.1\r\nX: " + "x".repeat(30_000) + "\r\n\r\n"))
                .contains("200");
    }

    @Test
    void aClientThatStallsHoldsUpNoOther() throws IOException {
        open(null);
        try (Socket stalled = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(port.url()).getPort())) {
            stalled.getOutputStream().write("GET /ok HT".getBytes(UTF_8));

            assertThat(Web.PLAIN.get(port.url() + "/ok").statusCode()).isEqualTo(200);
        }
    }

    @Test
    void aBusyPortNamesTheFlagToChange() {
        open(null);

        assertThatThrownBy(
                        () -> Ports.listen("127.0.0.1", URI.create(port.url()).getPort(), "--debug-port", null))
                .hasMessageEndingWith("stop what holds the port, or choose another --debug-port");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"request":{"uid":"u"}}                          | 200 | "allowed":true
            {"request":{"uid":"u","oldObject":{"why":"no"}}} | 200 | "message":"no"
            {"request":{"uid":"u","operation":"CONNECT"}}    | 200 | "allowed":false
            {"request":{}}                                   | 400 | no request.uid
            {"request":                                      | 400 | not an AdmissionReview
            """)
    void anAdmissionReviewIsAnswered(String body, int status, String answer) {
        open(null);

        var reply = Web.PLAIN.post(port.url() + "/validate", body);

        assertThat(reply.statusCode()).isEqualTo(status);
        assertThat(reply.body()).contains(answer);
    }

    @Test
    void eachHandshakeGetsTheBestCertificateThatThereIs() throws IOException {
        Path certificate = folder.resolve("tls.crt");
        Path key = folder.resolve("tls.key");
        ServingCertificates certificates =
                new ServingCertificates("sample", Optional.of(certificate), Optional.of(key));
        open(certificates.context());
        assertThatThrownBy(this::servedName).hasMessageContaining("PKIX");

        Identity cached = server("cached", KeyType.ECDSA_P256);
        certificates.fallBackOn(() -> Optional.of(cached));
        assertThat(servedName()).isEqualTo("CN=cached");

        Identity first = server("first", KeyType.ECDSA_P256);
        Files.writeString(certificate, first.certificatePem());
        assertThat(servedName()).isEqualTo("CN=cached");
        Files.writeString(key, first.keyPem());
        assertThat(servedName()).isEqualTo("CN=first");

        Identity second = server("second", KeyType.RSA_2048);
        Files.writeString(certificate, second.certificatePem());
        assertThat(servedName()).isEqualTo("CN=first");
        Files.writeString(key, second.keyPem());
        assertThat(servedName()).isEqualTo("CN=second");
    }

    @Test
    void eachHandshakeFollowsThePolicyOfItsMoment() throws IOException {
        ServingCertificates certificates = new ServingCertificates("sample", Optional.empty(), Optional.empty());
        Identity identity = server("server", KeyType.ECDSA_P256);
        certificates.fallBackOn(() -> Optional.of(identity));
        open(certificates.context());
        String listed = "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256";
        assertThat(suiteUnder("TLSv1.2")).isNotEqualTo(listed);

        policy = new TlsPolicy(false, List.of(listed, "TLS_NO_SUCH_SUITE"));
        assertThat(suiteUnder("TLSv1.2")).isEqualTo(listed);
        assertThat(suiteUnder("TLSv1.3")).startsWith("TLS_AES_");

        policy = new TlsPolicy(true, List.of());
        assertThatThrownBy(() -> suiteUnder("TLSv1.2")).isInstanceOf(IOException.class);
        assertThat(suiteUnder("TLSv1.3")).startsWith("TLS_AES_");
    }

    @ParameterizedTest
    @CsvSource({"/ok, 200", "//ok, 200", "//ok?next=//x, 200", "//other, 404"})
    void overTlsAPathMayBeginWithTwoSlashesAsOnAGoServer(String path, int status) throws IOException {
        ServingCertificates certificates = new ServingCertificates("sample", Optional.empty(), Optional.empty());
        Identity identity = server("server", KeyType.ECDSA_P256);
        certificates.fallBackOn(() -> Optional.of(identity));
        open(certificates.context());

        assertThat(Web.trusting(authority).get(port.url() + path).statusCode()).isEqualTo(status);
    }

    private String suiteUnder(String protocol) throws IOException {
        try (SSLSocket socket = (SSLSocket) Web.contextTrusting(authority)
                .getSocketFactory()
                .createSocket(
                        InetAddress.getLoopbackAddress(), URI.create(port.url()).getPort())) {
            socket.setSoTimeout(60_000);
            socket.setEnabledProtocols(new String[] {protocol});
            socket.startHandshake();
            return socket.getSession().getCipherSuite();
        }
    }

    private Identity server(String name, KeyType type) {
        return Issuer.of(type).issue(authority, Subject.server(name, List.of("127.0.0.1")), start, end);
    }

    private String servedName() throws IOException {
        return Web.trusting(authority)
                .get(port.url() + "/ok")
                .sslSession()
                .orElseThrow()
                .getPeerPrincipal()
                .getName();
    }

    @Test
    void aTlsClientThatReadsNothingIsDroppedAlone() throws Exception {
        ServingCertificates certificates = new ServingCertificates("sample", Optional.empty(), Optional.empty());
        Identity identity = server("server", KeyType.ECDSA_P256);
        certificates.fallBackOn(() -> Optional.of(identity));
        open(certificates.context());
        int size = 32 << 20;
        CompletableFuture<Thread> worker = new CompletableFuture<>();
        port.limitReplies(Duration.ofMillis(200));
        port.get("/large", call -> {
            worker.complete(Thread.currentThread());
            return Port.Reply.text(200, "x".repeat(size));
        });

        try (Socket stalled = Web.contextTrusting(authority)
                .getSocketFactory()
                .createSocket(
                        InetAddress.getLoopbackAddress(), URI.create(port.url()).getPort())) {
            stalled.getOutputStream().write("GET /large HTTP/1.1\r\n\r\n".getBytes(UTF_8));
            Thread serving = worker.get(1, TimeUnit.MINUTES);
            await().atMost(Duration.ofMinutes(1)).until(() -> serving.getState() == Thread.State.TIMED_WAITING);
            port.limitReplies(Duration.ofMinutes(1));

            assertThat(Web.trusting(authority).get(port.url() + "/ok").statusCode())
                    .isEqualTo(200);
        }
    }

    @Test
    void scrapesThatOverlapShareOnePage() throws Exception {
        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        AtomicInteger renderings = new AtomicInteger();
        CompletableFuture<Void> mayFinish = new CompletableFuture<>();
        MetricsPage page = new MetricsPage(() -> {
            renderings.incrementAndGet();
            mayFinish.join();
            return meters;
        });
        meters.counter("sample").increment();
        List<Thread> scrapes =
                Stream.generate(() -> new Thread(page::reply)).limit(8).toList();
        scrapes.forEach(Thread::start);
        await().atMost(Duration.ofMinutes(1))
                .until(() -> renderings.get() == 1
                        && scrapes.stream()
                                        .filter(scrape -> scrape.getState() == Thread.State.BLOCKED)
                                        .count()
                                == 7);
        mayFinish.complete(null);
        for (Thread scrape : scrapes) {
            scrape.join();
        }
        assertThat(renderings).hasValue(1);

        open(null);
        port.get("/metrics", call -> page.reply());
        meters.counter("sample").increment();
        assertThat(Web.PLAIN.get(port.url() + "/metrics").body()).contains("sample_total 2.0");
    }
}
