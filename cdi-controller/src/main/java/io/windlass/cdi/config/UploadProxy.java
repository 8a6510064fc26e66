package io.windlass.cdi.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import io.windlass.cdi.cluster.Settings;
import io.windlass.controller.Caches;
import io.windlass.daemon.certificates.Pem;
import io.windlass.daemon.certificates.PemException;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import java.util.Base64;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Where users reach the upload proxy from outside, and the certificates that they should trust it by. */
record UploadProxy(String host, Optional<String> certificates) {
    static final Kind<JsonObject> ROUTE = Kind.of("route.openshift.io/v1", "Route", "routes", JsonObject.class);

    /** Finds an Ingress, or else a Route, that leads to the proxy's service. */
    static Optional<UploadProxy> find(Settings settings, Caches caches) {
        Stream<UploadProxy> ingresses = caches.list(Kinds.INGRESS.raw(), settings.namespace()).stream()
                .flatMap(ingress -> hostsOf(
                                ingress.object("spec"), settings.uploads().proxyService())
                        .map(host -> new UploadProxy(host, certificatesOf(ingress, host, caches))));
        Stream<UploadProxy> routes = caches.list(ROUTE, settings.namespace()).stream()
                .filter(route -> route.object("spec", "to")
                        .string("name")
                        .equals(settings.uploads().proxyService()))
                .flatMap(route -> route.object("status").array("ingress").objects().stream())
                .map(admitted -> new UploadProxy(admitted.string("host"), clusterAuthority(settings, caches)));
        return Stream.concat(ingresses, routes)
                .filter(proxy -> !proxy.host().isEmpty())
                .findFirst();
    }

    private static Stream<String> hostsOf(JsonObject ingress, String service) {
        boolean byDefault = leadsTo(ingress.object("defaultBackend"), service);
        return ingress.array("rules").objects().stream()
                .filter(rule -> byDefault
                        || rule.object("http").array("paths").objects().stream()
                                .anyMatch(path -> leadsTo(path.object("backend"), service)))
                .map(rule -> rule.string("host"));
    }

    private static boolean leadsTo(JsonObject backend, String service) {
        return backend.object("service").string("name").equals(service);
    }

    /** A Secret may hold its key in the same file, so only what parses as certificates is published. */
    private static Optional<String> certificatesOf(JsonObject ingress, String host, Caches caches) {
        return ingress.object("spec").array("tls").objects().stream()
                .max(Comparator.comparing(tls -> tls.array("hosts").strings().contains(host)))
                .flatMap(tls ->
                        caches.get(Kinds.SECRET.raw(), ObjectKey.of(ingress).sibling(tls.string("secretName"))))
                .map(secret -> new String(
                        Base64.getMimeDecoder().decode(secret.object("data").string("tls.crt")), UTF_8))
                .flatMap(UploadProxy::onlyCertificates);
    }

    private static Optional<String> onlyCertificates(String pem) {
        try {
            return Optional.of(Pem.of(Pem.certificates(pem)));
        } catch (PemException notIssuedYet) {
            return Optional.empty();
        }
    }

    private static Optional<String> clusterAuthority(Settings settings, Caches caches) {
        return caches.get(Kinds.CONFIG_MAP.raw(), ObjectKey.of(settings.namespace(), "kube-root-ca.crt"))
                .map(map -> Strings.emptyToNull(map.object("data").string("ca.crt")));
    }
}
