package io.windlass.cdi.claim;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Comparators;
import io.windlass.cdi.cluster.HeldException;
import io.windlass.cdi.cluster.Installation;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.Cdi;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.time.Durations;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The protocols, ciphers and certificate lifetimes of upload servers. The profiles follow Mozilla's guidelines. */
record TlsPolicy(String minimumVersion, List<String> ciphers, Lifetime server, Lifetime client) {
    private static final List<String> MODERN =
            List.of("TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256");

    private static final List<String> INTERMEDIATE = plus(MODERN, """
            ECDHE-ECDSA-AES128-GCM-SHA256 ECDHE-RSA-AES128-GCM-SHA256 ECDHE-ECDSA-AES256-GCM-SHA384
            ECDHE-RSA-AES256-GCM-SHA384 ECDHE-ECDSA-CHACHA20-POLY1305 ECDHE-RSA-CHACHA20-POLY1305
            DHE-RSA-AES128-GCM-SHA256 DHE-RSA-AES256-GCM-SHA384""");

    private static final List<String> OLD = plus(INTERMEDIATE, """
            DHE-RSA-CHACHA20-POLY1305 ECDHE-ECDSA-AES128-SHA256 ECDHE-RSA-AES128-SHA256 ECDHE-ECDSA-AES128-SHA
            ECDHE-RSA-AES128-SHA ECDHE-ECDSA-AES256-SHA384 ECDHE-RSA-AES256-SHA384 ECDHE-ECDSA-AES256-SHA
            ECDHE-RSA-AES256-SHA DHE-RSA-AES128-SHA256 DHE-RSA-AES256-SHA256 AES128-GCM-SHA256 AES256-GCM-SHA384
            AES128-SHA256 AES256-SHA256 AES128-SHA AES256-SHA DES-CBC3-SHA""");

    /** How long a certificate is valid, and after how long it is to be replaced. */
    record Lifetime(Duration validity, Duration untilRenewal) {}

    static TlsPolicy of(Installation installation) throws HeldException {
        Cdi.CertConfig config = requireNonNullElse(installation.cdi().certConfig(), new Cdi.CertConfig(null, null));
        Lifetime server = lifetime("server", config.server());
        Lifetime client = lifetime("client", config.client());
        JsonObject profile = requireNonNullElse(installation.config().spec().tlsSecurityProfile(), JsonObject.EMPTY);
        JsonObject custom = profile.object("custom");
        if (!custom.isEmpty()) {
            return new TlsPolicy(
                    custom.string("minTLSVersion"), custom.array("ciphers").strings(), server, client);
        }
        return switch (profile.string("type")) {
            case "Old" -> new TlsPolicy("VersionTLS10", OLD, server, client);
            case "Modern" -> new TlsPolicy("VersionTLS13", MODERN, server, client);
            default -> new TlsPolicy("VersionTLS12", INTERMEDIATE, server, client);
        };
    }

    /** Returns when a server that is still idle should exit, so that it is replaced before a certificate expires. */
    Instant deadline(Instant now) {
        return now.plus(Comparators.min(server.untilRenewal(), client.untilRenewal()))
                .truncatedTo(ChronoUnit.SECONDS);
    }

    private static Lifetime lifetime(String role, Cdi.@Nullable Lifetime given) throws HeldException {
        Optional<Cdi.Lifetime> config = Optional.ofNullable(given);
        try {
            Duration validity =
                    config.map(Cdi.Lifetime::duration).map(Durations::parse).orElse(Duration.ofHours(24));
            Duration margin =
                    config.map(Cdi.Lifetime::renewBefore).map(Durations::parse).orElse(validity.dividedBy(2));
            checkArgument(
                    !margin.isNegative() && margin.compareTo(validity) < 0, "renewBefore must be less than duration");
            return new Lifetime(validity, validity.minus(margin));
        } catch (IllegalArgumentException e) {
            throw new HeldException(
                    CdiReasons.STARTING_POD_FAILED,
                    "spec.certConfig." + role + " of the CDI object: " + e.getMessage());
        }
    }

    private static List<String> plus(List<String> ciphers, String more) {
        return Stream.concat(
                        ciphers.stream(), Splitter.on(CharMatcher.whitespace()).splitToStream(more))
                .toList();
    }
}
