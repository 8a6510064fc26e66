package io.windlass.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsExchange;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.windlass.client.Client;
import io.windlass.json.JsonObject;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECPrivateKey;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientCertificateTest {
    private static final Map<String, String> SIGNATURES =
            Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "Ed25519", "Ed25519");

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"RSA, PKCS#1", "RSA, PKCS#8", "EC, SEC1", "EC, SEC1 after its curve", "EC, PKCS#8", "Ed25519, PKCS#8"})
    void theServerSeesWhoWeAre(String algorithm, String form) throws Exception {
        KeyPair keys = keys(algorithm);
        X509Certificate certificate = certificate(algorithm, keys);
        HttpsServer server = serverThatNamesItsClient(certificate);

        try (Client client = connect(server.getAddress().getPort(), certificate, pem(keys, form))) {
            assertThat(client.transport().get(List.of("whoami")).string("user")).isEqualTo("CN=" + algorithm);
        } finally {
            server.stop(0);
        }
    }

    @Test
    void aKeyOfAnotherKindThanItsCertificateIsNamed() throws Exception {
        X509Certificate certificate = certificate("EC", keys("EC"));

        assertThatThrownBy(() -> connect(1, certificate, pem(keys("Ed25519"), "PKCS#8")))
                .hasMessageContaining("is for an EC key, and the client key is none");
        assertThatThrownBy(() -> connect(1, certificate, block("CERTIFICATE", certificate.getEncoded())))
                .hasMessageContaining("not an unencrypted PEM key");
    }

    private Client connect(int port, X509Certificate certificate, String key) throws Exception {
        Files.writeString(folder.resolve("crt"), block("CERTIFICATE", certificate.getEncoded()));
        Files.writeString(folder.resolve("key"), key);
        Path kubeconfig = Files.writeString(folder.resolve("config"), """
                current-context: c
                contexts: [{name: c, context: {cluster: k, user: u}}]
                clusters: [{name: k, cluster: {server: "https://localhost:%d", insecure-skip-tls-verify: true}}]
                users: [{name: u, user: {client-certificate: crt, client-key: key}}]
                """.formatted(port));
        return Connection.finder()
                .environment(Map.of())
                .kubeconfig(kubeconfig)
                .find()
                .client();
    }

    private static HttpsServer serverThatNamesItsClient(X509Certificate trusted) throws Exception {
        KeyPair own = keys("EC");
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        store.setKeyEntry("own", own.getPrivate(), new char[0], new Certificate[] {certificate("EC", own)});
        store.setCertificateEntry("client", trusted);
        KeyManagerFactory identity = KeyManagerFactory.getInstance("SunX509");
        identity.init(store, new char[0]);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("SunX509");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(identity.getKeyManagers(), trust.getTrustManagers(), null);

        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(context) {
            @Override
            public void configure(HttpsParameters parameters) {
                SSLParameters demanding = context.getDefaultSSLParameters();
                demanding.setNeedClientAuth(true);
                parameters.setSSLParameters(demanding);
            }
        });
        server.createContext("/", exchange -> {
            String user = ((HttpsExchange) exchange)
                    .getSSLSession()
                    .getPeerPrincipal()
                    .getName();
            ScriptedServer.answer(200, JsonObject.EMPTY.with("user", user).toString())
                    .give(exchange);
        });
        server.start();
        return server;
    }

    private static KeyPair keys(String algorithm) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        if (!algorithm.equals("Ed25519")) {
            generator.initialize(algorithm.equals("RSA") ? 2048 : 256);
        }
        return generator.generateKeyPair();
    }

    private static X509Certificate certificate(String algorithm, KeyPair keys) throws Exception {
        X500Name name = new X500Name("CN=" + algorithm);
        Date from = Date.from(Instant.parse("2020-01-01T00:00:00Z"));
        Date to = Date.from(Instant.parse("2200-01-01T00:00:00Z"));
        return new JcaX509CertificateConverter()
                .getCertificate(new JcaX509v3CertificateBuilder(name, BigInteger.ONE, from, to, name, keys.getPublic())
                        .build(new JcaContentSignerBuilder(SIGNATURES.get(algorithm)).build(keys.getPrivate())));
    }

    private static String pem(KeyPair keys, String form) throws Exception {
        byte[] pkcs8 = keys.getPrivate().getEncoded();
        return switch (form) {
            case "PKCS#8" -> block("PRIVATE KEY", pkcs8);
            case "PKCS#1" ->
                block(
                        "RSA PRIVATE KEY",
                        PrivateKeyInfo.getInstance(pkcs8).getPrivateKey().getOctets());
            case "SEC1" ->
                block(
                        "EC PRIVATE KEY",
                        new org.bouncycastle.asn1.sec.ECPrivateKey(
                                        256, ((ECPrivateKey) keys.getPrivate()).getS(), SECObjectIdentifiers.secp256r1)
                                .getEncoded());
            default -> block("EC PARAMETERS", SECObjectIdentifiers.secp256r1.getEncoded()) + pem(keys, "SEC1");
        };
    }

    private static String block(String label, byte[] der) {
        String body = Base64.getMimeEncoder(64, "\n".getBytes(UTF_8)).encodeToString(der);
        return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
    }
}
