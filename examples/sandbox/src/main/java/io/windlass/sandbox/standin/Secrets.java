package io.windlass.sandbox.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.windlass.daemon.certificates.Identity;
import io.windlass.json.JsonObject;
import java.util.Base64;

/** Reads the values of stored secrets. */
final class Secrets {
    private Secrets() {}

    static String text(JsonObject secret, String key) {
        return new String(Base64.getDecoder().decode(secret.object("data").string(key)), UTF_8);
    }

    static Identity identity(JsonObject secret) {
        return Identity.parse(text(secret, "tls.crt"), text(secret, "tls.key"));
    }
}
