package io.windlass.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A token, password or certificate that a kubeconfig holds or names. Files are read again each minute: they rotate. */
final class StoredCredentials implements Credentials {
    private static final Logger LOG = LoggerFactory.getLogger(StoredCredentials.class);
    private static final Duration REREAD_AFTER = Duration.ofMinutes(1);

    private final Kubeconfig.Entry user;
    private final Supplier<Instant> clock;
    private @Nullable Identity identity;
    private Instant readAt = Instant.EPOCH;

    StoredCredentials(Kubeconfig.Entry user, Supplier<Instant> clock) {
        this.user = user;
        this.clock = clock;
    }

    @Override
    public synchronized Identity current() {
        Instant now = clock.get();
        if (identity == null) {
            identity = read();
            readAt = now;
        } else if (Duration.between(readAt, now).abs().compareTo(REREAD_AFTER) >= 0) {
            readAt = now;
            try {
                identity = read();
            } catch (ConnectionException e) {
                LOG.warn("Keeping the last credentials: {}", e.getMessage());
            }
        }
        return identity;
    }

    @Override
    public synchronized boolean refused(Identity refused) {
        readAt = Instant.EPOCH;
        return !current().equals(refused);
    }

    private Identity read() {
        Optional<String> chain = user.content("client-certificate");
        Optional<String> key = user.content("client-key");
        if (chain.isPresent() != key.isPresent()) {
            throw new ConnectionException(
                    "the kubeconfig has only one of client-certificate and client-key; give both");
        }
        KeyPair certificate = chain.isPresent() ? Tls.keyPair(chain.get(), key.orElseThrow()) : null;
        String token = user.path("tokenFile")
                .map(file -> Credentials.readText("token file", file))
                .orElse(user.fields().string("token").strip());
        String username = user.fields().string("username");
        return token.isEmpty() && !username.isEmpty()
                ? new Identity(
                        okhttp3.Credentials.basic(username, user.fields().string("password"), UTF_8), certificate)
                : Identity.bearer(token, certificate);
    }
}
