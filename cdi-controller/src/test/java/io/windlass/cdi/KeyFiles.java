package io.windlass.cdi;

import io.windlass.daemon.certificates.Identity;
import io.windlass.daemon.certificates.Issuer;
import io.windlass.daemon.certificates.KeyType;
import io.windlass.daemon.certificates.Pem;
import io.windlass.daemon.certificates.Subject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** The keys that CDI's operator mounts, in a folder. */
record KeyFiles(Path folder, Identity signer) {
    static final Map<String, String> ENVIRONMENT = Map.of(
            "IMPORTER_IMAGE",
            "importer",
            "CLONER_IMAGE",
            "cloner",
            "UPLOADSERVER_IMAGE",
            "server",
            "UPLOADPROXY_SERVICE",
            "cdi-uploadproxy");

    static KeyFiles in(Path folder) throws IOException {
        Instant now = Instant.now();
        Identity signer = Issuer.of(KeyType.RSA_2048)
                .selfSigned(Subject.authority("signer"), now.minusSeconds(60), now.plus(Duration.ofDays(2)));
        Files.writeString(folder.resolve("id_rsa"), Pem.of(World.KEYS.getPrivate()));
        Files.writeString(folder.resolve("id_rsa.pub"), Pem.of(World.KEYS.getPublic()));
        Files.writeString(folder.resolve("tls.crt"), signer.certificatePem());
        Files.writeString(folder.resolve("tls.key"), signer.keyPem());
        return new KeyFiles(folder, signer);
    }

    List<String> flags() {
        return List.of(
                "--token-private-key-file=" + folder.resolve("id_rsa"),
                "--token-public-key-file=" + folder.resolve("id_rsa.pub"),
                "--upload-server-cert-file=" + folder.resolve("tls.crt"),
                "--upload-server-key-file=" + folder.resolve("tls.key"),
                "--upload-client-cert-file=" + folder.resolve("tls.crt"),
                "--upload-client-key-file=" + folder.resolve("tls.key"));
    }
}
