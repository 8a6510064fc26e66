package io.windlass.sandbox.standin;

import static io.windlass.sandbox.standin.RawKinds.POD;
import static io.windlass.sandbox.standin.RawKinds.SECRET;
import static io.windlass.sandbox.standin.RawKinds.SERVICE;

import io.windlass.client.Client;
import io.windlass.client.Patch;
import io.windlass.client.Selection;
import io.windlass.daemon.certificates.Pem;
import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.Selector;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;

/** An upload server pod as its clients meet it: through its service, and with both certificates checked. */
record UploadServer(String host, Pod pod, Client client) {
    static final String RECEIVED = "stand-in.windlass.io/received";
    static final String PROXY_NAME = "client.upload-server.cdi.kubevirt.io";

    /** Finds the server behind {@code <service>.<namespace>.svc}. */
    static UploadServer behind(String host, Client client) {
        String[] labels = host.split("\\.");
        Denial.unless(labels.length == 3, 502, host + " is not the name of a service");
        JsonObject service = client.get(SERVICE, ObjectKey.of(labels[1], labels[0]))
                .orElseThrow(() -> new Denial(502, "there is no service " + host));
        Selector selector = Selector.of(JsonObject.EMPTY.with("matchLabels", service.object("spec", "selector")));
        return client.list(POD, Selection.in(labels[1]).labelled(selector)).stream()
                .map(pod -> new UploadServer(host, new Pod(pod), client))
                .filter(server -> server.pod().isRunning())
                .findFirst()
                .orElseThrow(() -> new Denial(502, "no pod runs behind " + host));
    }

    /** Hands the server the note of a disk's content, which makes it finish. */
    void receive(X509Certificate caller, String callersAuthorities, String content) {
        JsonObject secret = pod.requiredSecrets()
                .flatMap(key -> client.get(SECRET, key).stream())
                .findFirst()
                .orElseThrow(() -> new Denial(502, host + " has no certificate"));
        X509Certificate server = Secrets.identity(secret).certificate();
        Denial.unless(isTrusted(server, callersAuthorities), 502, "the certificate of " + host + " is not trusted");
        Denial.unless(names(server), 502, "the server's certificate is not for " + host);
        Denial.unless(isTrusted(caller, Secrets.text(secret, "ca.crt")), 401, host + " does not trust its client");
        String expected = "CN=" + pod.variable("CLIENT_NAME");
        Denial.unless(caller.getSubjectX500Principal().getName().equals(expected), 401, host + " expects " + expected);
        JsonObject note = Trees.named(Metadata.EMPTY.withAnnotation(RECEIVED, content));
        client.patch(
                POD,
                pod.metadata().key(),
                Patch.merge(note).ifUid(pod.metadata().uid()));
    }

    private boolean names(X509Certificate certificate) {
        try {
            Collection<List<?>> names = certificate.getSubjectAlternativeNames();
            return names != null && names.stream().anyMatch(name -> name.contains(host));
        } catch (CertificateParsingException e) {
            return false;
        }
    }

    private static boolean isTrusted(X509Certificate certificate, String authorities) {
        return !authorities.isBlank()
                && Pem.certificates(authorities).stream().anyMatch(authority -> {
                    try {
                        certificate.checkValidity();
                        certificate.verify(authority.getPublicKey());
                        return true;
                    } catch (GeneralSecurityException e) {
                        return false;
                    }
                });
    }
}
