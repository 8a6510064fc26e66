package io.windlass.sandbox.standin;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.client.Client;
import io.windlass.daemon.certificates.Identity;
import io.windlass.daemon.certificates.Issuer;
import io.windlass.daemon.certificates.KeyType;
import io.windlass.daemon.certificates.Pem;
import io.windlass.daemon.certificates.Subject;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.Cdi;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.OwnerReference;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;

/** Plays cdi-operator, once: it makes what cdi-controller expects to find in the cluster and in its pod. */
public final class CdiInstallation {
    /** Where CDI is installed. */
    public static final String NAMESPACE = "cdi";

    /** The service account of cdi-controller, which has the rights that upstream's operator grants it. */
    public static final String ACCOUNT = "cdi-sa";

    static final String SIGNING_KEY = "cdi-api-signing-key";
    static final String PROXY_CLIENT = "cdi-uploadserver-client-cert";
    static final String SERVER_SIGNER = "cdi-uploadserver-signer";
    private static final String CLIENT_SIGNER = "cdi-uploadserver-client-signer";

    private final Client client;
    private final Path files;
    private final Issuer issuer = Issuer.of(KeyType.ECDSA_P256);
    private final Instant from = Instant.now().minus(Duration.ofMinutes(1));
    private final Instant until = from.plus(Duration.ofDays(365));

    private CdiInstallation(Client client, Path files) {
        this.client = client;
        this.files = files;
    }

    /**
     * Installs everything but the CRDs, which must be there. The keys that the controller's pod would mount are written
     * to the folders {@code token}, {@code server-signer} and {@code client-signer} of {@code files}.
     */
    public static void install(Client client, Path files) {
        new CdiInstallation(client, files).install();
    }

    private void install() {
        Manifest.apply("cdi.yaml", client);
        JsonObject cdi = client.get(Cdi.KIND.raw(), ObjectKey.named("cdi")).orElseThrow();
        client.apply(
                RawKinds.CONFIG_MAP,
                Trees.named(Metadata.named(NAMESPACE, "cdi-config")
                        .withOwner(OwnerReference.controlling(Cdi.KIND, Metadata.of(cdi)))));

        KeyPair tokenKey = KeyType.RSA_2048.generate(new SecureRandom());
        JsonObject tokenFiles =
                Trees.strings("id_rsa", Pem.of(tokenKey.getPrivate()), "id_rsa.pub", Pem.of(tokenKey.getPublic()));
        store(SIGNING_KEY, tokenFiles);
        mount("token", tokenFiles);

        signer(SERVER_SIGNER, "server-signer");
        Identity clientSigner = signer(CLIENT_SIGNER, "client-signer");
        store(PROXY_CLIENT, tlsFiles(issuer.issue(clientSigner, Subject.client(UploadServer.PROXY_NAME), from, until)));
    }

    @CanIgnoreReturnValue
    private Identity signer(String name, String folder) {
        Identity signer = issuer.selfSigned(Subject.authority(name), from, until);
        mount(folder, tlsFiles(signer));
        publish(client, name + "-bundle", signer);
        return signer;
    }

    static void publish(Client client, String bundle, Identity authority) {
        client.apply(
                RawKinds.CONFIG_MAP,
                Trees.named(Metadata.named(NAMESPACE, bundle))
                        .with("data", Trees.strings("ca-bundle.crt", authority.certificatePem())));
    }

    private static JsonObject tlsFiles(Identity identity) {
        return Trees.strings("tls.crt", identity.certificatePem(), "tls.key", identity.keyPem());
    }

    private void store(String secret, JsonObject values) {
        client.apply(
                RawKinds.SECRET, Trees.named(Metadata.named(NAMESPACE, secret)).with("stringData", values));
    }

    private void mount(String folder, JsonObject values) {
        try {
            Path target = Files.createDirectories(files.resolve(folder));
            for (String name : values.keys()) {
                Files.writeString(target.resolve(name), values.string(name));
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write CDI's keys under " + files, e);
        }
    }
}
