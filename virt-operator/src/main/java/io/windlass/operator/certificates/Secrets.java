package io.windlass.operator.certificates;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;
import io.windlass.time.Durations;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The form of a certificate's Secret. */
final class Secrets {
    /** Upstream's operator reissues a Secret unless this annotation is spelt exactly as Go prints the setting. */
    private static final String DURATION = "kubevirt.io/duration";

    private static final Pattern SPELLING = Pattern.compile("&Duration\\{Duration:(.*),}");

    private Secrets() {}

    static String chain(JsonObject secret) {
        return decode(secret, "tls.crt");
    }

    static String key(JsonObject secret) {
        return decode(secret, "tls.key");
    }

    /** Returns the lifetime that was asked for when the certificate was made. */
    static Optional<Duration> duration(JsonObject secret) {
        Matcher spelt =
                SPELLING.matcher(Metadata.of(secret).annotation(DURATION).orElse(""));
        try {
            return spelt.matches() ? Optional.of(Durations.parse(spelt.group(1))) : Optional.empty();
        } catch (IllegalArgumentException garbled) {
            return Optional.empty();
        }
    }

    /** Returns the part of a Secret that holds this certificate. */
    static JsonObject content(String chain, String key, Duration duration) {
        Metadata metadata =
                Metadata.EMPTY.withAnnotation(DURATION, "&Duration{Duration:" + Durations.format(duration) + ",}");
        return JsonObject.EMPTY
                .with("metadata", metadata.json())
                .with("data", JsonObject.EMPTY.with("tls.crt", encode(chain)).with("tls.key", encode(key)));
    }

    private static String decode(JsonObject secret, String key) {
        return new String(Base64.getMimeDecoder().decode(secret.object("data").string(key)), UTF_8);
    }

    private static String encode(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}
