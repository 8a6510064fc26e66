package io.windlass.operator.certificates;

import io.windlass.daemon.certificates.Subject;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes and reads certificates. Whatever cannot be read gives a {@link UnusableCertificateException}. */
public interface Pki {
    /**
     * A certificate, with what renewal needs to know of it.
     *
     * @param key its private key in PEM; empty for an entry of a bundle
     */
    record Certificate(
            String pem, String key, Instant notBefore, Instant notAfter, boolean canSign, List<String> hosts) {
        @Override
        public String toString() {
            return "a certificate that ends at " + notAfter;
        }
    }

    /** Makes a key and its certificate, which signs itself if there is no authority. */
    Certificate issue(Subject subject, Instant notBefore, Instant notAfter, @Nullable Certificate authority);

    /** Reads the first certificate of a chain and its key, which must belong together. */
    Certificate read(String chain, String key);

    /** Reads each certificate of a bundle. */
    List<Certificate> readBundle(String bundle);

    /** Returns whether the authority's key signed the certificate. */
    boolean signed(Certificate authority, Certificate certificate);
}
