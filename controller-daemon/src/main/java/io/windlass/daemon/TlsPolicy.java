package io.windlass.daemon;

import io.windlass.stability.Experimental;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLParameters;

/**
 * What a daemon's HTTPS ports accept. It can only narrow what the JVM does.
 *
 * @param onlyTls13 whether TLS 1.2 is refused
 * @param tls12Ciphers the suites that TLS 1.2 may use, by their IANA names; empty for the JVM's
 */
@Experimental
public record TlsPolicy(boolean onlyTls13, List<String> tls12Ciphers) {
    /** The JVM's own choice. */
    public static final TlsPolicy STANDARD = new TlsPolicy(false, List.of());

    /** Copies the list. */
    public TlsPolicy {
        tls12Ciphers = List.copyOf(tls12Ciphers);
    }

    void narrow(SSLParameters parameters) {
        if (onlyTls13) {
            parameters.setProtocols(new String[] {"TLSv1.3"});
        }
        if (!tls12Ciphers.isEmpty()) {
            // Only the suites from before TLS 1.3 name a key exchange, and have this word after it.
            parameters.setCipherSuites(Stream.of(parameters.getCipherSuites())
                    .filter(suite -> !suite.contains("_WITH_") || tls12Ciphers.contains(suite))
                    .toArray(String[]::new));
        }
    }
}
