package io.windlass.cdi.claim;

import static io.windlass.kubevirt.cdi.CdiAnnotations.CREATED_BY_CONTROLLER;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_ARCHITECTURE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_CERT_CONFIG_MAP;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_CHECKSUM;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_EXTRA_HEADERS;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_INSECURE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_REQUIRES_DIRECT_IO;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_REQUIRES_SCRATCH;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_SECRET;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_SECRET_EXTRA_HEADERS;
import static io.windlass.kubevirt.cdi.CdiAnnotations.PREALLOCATION_REQUESTED;

import com.google.common.base.Strings;
import io.kubernetes.client.openapi.models.V1Container;
import io.kubernetes.client.openapi.models.V1EmptyDirVolumeSource;
import io.kubernetes.client.openapi.models.V1LocalObjectReference;
import io.kubernetes.client.openapi.models.V1Volume;
import io.kubernetes.client.openapi.models.V1VolumeMount;
import io.windlass.cdi.cluster.Claim;
import io.windlass.cdi.cluster.HeldException;
import io.windlass.cdi.cluster.HelperNames;
import io.windlass.cdi.cluster.HelperPod;
import io.windlass.cdi.cluster.Installation;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiConfig;
import io.windlass.resource.Metadata;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The pod that downloads and converts an image. */
final class ImporterPod {
    static final String PROXY_CERTIFICATES = "cdi-proxy-cert-vol";

    private static final String SHARED = "/shared";
    private static final String READY_FILE = SHARED + "/ready";
    private static final String DONE_FILE = SHARED + "/done";
    private static final String SERVER = SHARED + "/server";

    private final Scene scene;
    private final Claim claim;
    private final ImportRequest request;
    private final Installation installation;
    private final HelperPod pod;

    private ImporterPod(Scene scene, ImportRequest request, Metadata metadata) throws HeldException {
        this.scene = scene;
        this.claim = scene.claim();
        this.request = request;
        this.installation = scene.installation();
        this.pod = new HelperPod(
                metadata, HelperNames.IMPORTER, scene.settings().images().importer(), scene.settings());
    }

    static JsonObject of(Scene scene, ImportRequest request) throws HeldException {
        Claim claim = scene.claim();
        Metadata metadata = scene.child(HelperNames.importer(claim.name()))
                .withLabels(claim.metadata().labels())
                .withAnnotation(CREATED_BY_CONTROLLER, "yes")
                .withAnnotation(IMPORT_REQUIRES_DIRECT_IO, scene.flag(IMPORT_REQUIRES_DIRECT_IO) ? "true" : null);
        return new ImporterPod(scene, request, metadata).build();
    }

    private JsonObject build() throws HeldException {
        pod.inheriting(claim.metadata()).runningAsAccountOf(claim).withMetrics().writing(claim);
        pod.main().addArgsItem("-v=" + scene.settings().verbosity());
        pod.env(
                        "IMPORTER_SOURCE",
                        request.pulledByNode() ? "http" : request.source().toString())
                .env(
                        "IMPORTER_ENDPOINT",
                        request.pulledByNode() ? "http://localhost:8100/disk.img" : request.endpoint())
                .env("IMPORTER_CONTENTTYPE", claim.contentType())
                .env("IMPORTER_IMAGE_SIZE", claim.request().toString())
                .env("OWNER_UID", claim.ownerUid())
                .env("FILESYSTEM_OVERHEAD", installation.overhead(claim.spec()).fraction())
                .env("INSECURE_TLS", Boolean.toString(isInsecure()))
                .env("PREALLOCATION", Boolean.toString(scene.flag(PREALLOCATION_REQUESTED)));
        envIfSet("CACHE_MODE", scene.flag(IMPORT_REQUIRES_DIRECT_IO) ? "TRYNONE" : null);
        if (needsScratch()) {
            pod.mountScratch(ScratchSpace.nameFor(scene, HelperNames.importer(claim.name())));
        }
        if (request.pulledByNode()) {
            addImageServer();
        } else if (request.source() != ImportRequest.Source.NONE) {
            envIfSet("IMPORTER_REGISTRY_IMAGE_ARCHITECTURE", claim.annotation(IMPORT_ARCHITECTURE));
            envIfSet("IMPORTER_CHECKSUM", claim.annotation(IMPORT_CHECKSUM));
            addCredentials();
            addHeaders();
            addProxy();
        }
        return pod.build(installation);
    }

    private boolean needsScratch() throws HeldException {
        return scene.flag(IMPORT_REQUIRES_SCRATCH)
                || claim.contentType().equals(Claim.ARCHIVE)
                || (request.source() == ImportRequest.Source.REGISTRY && !request.pulledByNode());
    }

    private boolean isInsecure() throws HeldException {
        return switch (request.source()) {
            case HTTP -> scene.flag(IMPORT_INSECURE);
            case REGISTRY -> installation.config().spec().insecureRegistries().contains(request.host());
            case S3, GCS, NONE -> false;
        };
    }

    private void addCredentials() {
        String secret = claim.annotation(IMPORT_SECRET);
        if (!secret.isEmpty() && request.source() == ImportRequest.Source.GCS) {
            pod.mountSecret("cdi-secret-vol", secret, "/google")
                    .env("GOOGLE_APPLICATION_CREDENTIALS", "/google/credentials.json");
        } else if (!secret.isEmpty()) {
            pod.envFromSecret("IMPORTER_ACCESS_KEY_ID", secret, "accessKeyId")
                    .envFromSecret("IMPORTER_SECRET_KEY", secret, "secretKey");
        }
        String certificates = claim.annotation(IMPORT_CERT_CONFIG_MAP);
        if (!certificates.isEmpty()) {
            pod.mountConfigMap("cdi-cert-vol", certificates, "/certs").env("IMPORTER_CERT_DIR", "/certs");
        }
    }

    private void addHeaders() {
        List<String> plain = ImportRequest.numbered(claim, IMPORT_EXTRA_HEADERS);
        for (int i = 0; i < plain.size(); i++) {
            pod.env("IMPORTER_EXTRA_HEADER_" + i, plain.get(i));
        }
        List<String> secrets = ImportRequest.numbered(claim, IMPORT_SECRET_EXTRA_HEADERS);
        for (int i = 0; i < secrets.size(); i++) {
            pod.mountSecret("cdi-secret-extra-headers-vol-" + i, secrets.get(i), "/extraheaders/" + i);
        }
    }

    private void addProxy() throws HeldException {
        CdiConfig.ImportProxy proxy = installation.inEffect().importProxy();
        if (proxy == null) {
            return;
        }
        envIfSet("http_proxy", proxy.httpProxy());
        envIfSet("https_proxy", proxy.httpsProxy());
        envIfSet("no_proxy", proxy.noProxy());
        if (proxyCertificates(scene).isPresent()) {
            pod.mountConfigMap(PROXY_CERTIFICATES, HelperNames.proxyCertificates(claim.name()), "/proxycerts/")
                    .env("IMPORTER_PROXY_CERT_DIR", "/proxycerts/");
        }
    }

    /** Returns the certificates that the proxy is trusted by, if any are configured. */
    static Optional<JsonObject> proxyCertificates(Scene scene) throws HeldException {
        CdiConfig.ImportProxy proxy = scene.installation().inEffect().importProxy();
        String name = proxy == null ? "" : Strings.nullToEmpty(proxy.trustedCAProxy());
        return name.isEmpty() ? Optional.empty() : Optional.of(scene.configMap(name));
    }

    /** The image has no program of its own, so it is given a web server, from which the importer reads the disk. */
    private void addImageServer() {
        V1VolumeMount shared = new V1VolumeMount().name("shared-volume").mountPath(SHARED);
        pod.mount(new V1Volume().name(shared.getName()).emptyDir(new V1EmptyDirVolumeSource()), SHARED)
                .env("IMPORTER_PULL_METHOD", "node")
                .env("IMPORTER_READY_FILE", READY_FILE)
                .env("IMPORTER_DONE_FILE", DONE_FILE);
        pod.spec()
                .addInitContainersItem(new V1Container()
                        .name("init")
                        .image(scene.settings().images().importer())
                        .command(List.of("cp", "/usr/bin/cdi-containerimage-server", SERVER))
                        .addVolumeMountsItem(shared))
                .addContainersItem(new V1Container()
                        .name("server")
                        .image(request.withoutScheme())
                        .command(List.of(
                                SERVER,
                                "-p",
                                "8100",
                                "-image-dir",
                                "/disk",
                                "-ready-file",
                                READY_FILE,
                                "-done-file",
                                DONE_FILE))
                        .addVolumeMountsItem(shared));
        if (!claim.annotation(IMPORT_SECRET).isEmpty()) {
            pod.spec().addImagePullSecretsItem(new V1LocalObjectReference().name(claim.annotation(IMPORT_SECRET)));
        }
        if (!claim.annotation(IMPORT_ARCHITECTURE).isEmpty()) {
            pod.spec().putNodeSelectorItem("kubernetes.io/arch", claim.annotation(IMPORT_ARCHITECTURE));
        }
    }

    private void envIfSet(String name, @Nullable String value) {
        if (value != null && !value.isEmpty()) {
            pod.env(name, value);
        }
    }
}
