package io.windlass.cdi.claim;

import io.windlass.cdi.cluster.HeldException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Issues the certificates of helper pods. Called from any worker. */
public interface Certifier {
    /** Which end of a transfer a certificate is for. */
    enum Role {
        SERVER,
        CLIENT
    }

    /** What a certificate is to say. */
    record Request(Role role, String commonName, List<String> hostNames, Duration lifetime) {}

    /** A certificate, followed by its signer's, and its key, in PEM. */
    record Issued(String certificates, String key) {
        @Override
        public String toString() {
            return "a certificate and its key";
        }
    }

    /** Issues a certificate, or holds if the signer cannot be read. */
    Issued issue(Request request, Instant now) throws HeldException;
}
