package io.windlass.testkit.controlplane;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.Hashing;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The release sites and micromamba are stand-ins here: a loopback server and a shell script. */
class ProgramsTest {
    private static final String SERVER = "/kubernetes/linux/amd64/kube-apiserver";

    private final Map<String, byte[]> site = new ConcurrentHashMap<>();
    private final Map<String, String> environment = new HashMap<>();
    private final List<String> progress = new ArrayList<>();
    private HttpServer server;
    private Path home;
    private Path cache;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        home = Files.createDirectory(folder.resolve("my home"));
        cache = home.resolve(".cache/kubernetes-" + Programs.KUBERNETES_VERSION);
        environment.put("HOME", home.toString());
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            byte[] body = site.get(exchange.getRequestURI().getPath());
            exchange.sendResponseHeaders(body == null ? 404 : 200, 0);
            exchange.getResponseBody().write(requireNonNullElse(body, new byte[0]));
            exchange.close();
        });
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void assetsComeBeforeTheCacheAndTheCacheBeforeThePath() throws IOException {
        environment.put("PATH", home.resolve("path").toString());
        environment.put("KUBEBUILDER_ASSETS", home.resolve("assets").toString());
        for (Path place : List.of(home.resolve("path"), cache.resolve("bin"), home.resolve("assets"))) {
            Path etcd = script(place.resolve("etcd"), "");
            assertThat(programs("linux").path(Program.ETCD)).isEqualTo(etcd);
        }
        assertThat(progress).isEmpty();
    }

    @Test
    void micromambaComesBeforeADownload() throws IOException {
        micromamba("mkdir -p \"$4/bin\" && touch \"$4/bin/kube-apiserver\" && chmod +x \"$4/bin/kube-apiserver\"");
        publishServer("official");
        assertThat(programs("linux").path(Program.API_SERVER)).isEqualTo(cache.resolve("conda/bin/kube-apiserver"));
    }

    @Test
    void aFailedMicromambaLeavesNothingAndTheReleaseIsDownloaded() throws IOException {
        micromamba("mkdir -p \"$4/bin\"; exit 1");
        publishServer("official");
        assertThat(programs("linux").path(Program.API_SERVER))
                .hasContent("official")
                .isExecutable();
        assertThat(cache.resolve("conda")).doesNotExist();
        assertThat(progress).anyMatch(line -> line.startsWith("downloading"));
    }

    @Test
    void aWrongSumIsRefusedAndNothingIsKept() {
        publishServer("official");
        site.put(SERVER, "damaged".getBytes(UTF_8));
        assertThatThrownBy(() -> programs("linux").path(Program.API_SERVER))
                .hasMessageContaining("not the published one");
        assertThat(cache.resolve("bin")).isEmptyDirectory();
    }

    @Test
    void etcdIsUnpackedFromItsArchive() throws Exception {
        String release = "etcd-" + Releases.ETCD_VERSION + "-linux-amd64";
        script(home.resolve(release).resolve("etcd"), "the real one");
        byte[] archive = new ProcessBuilder("tar", "-cz", release)
                .directory(home.toFile())
                .start()
                .getInputStream()
                .readAllBytes();
        site.put("/etcd/" + release + ".tar.gz", archive);
        String sums = "00  other.zip\n" + Hashing.sha256().hashBytes(archive) + "  " + release + ".tar.gz\n";
        site.put("/etcd/SHA256SUMS", sums.getBytes(UTF_8));
        assertThat(programs("linux").path(Program.ETCD)).content().contains("the real one");
    }

    @Test
    void whenNothingWorksTheErrorSaysWhatToInstall() {
        assertThatThrownBy(() -> programs("linux").path(Program.SCHEDULER))
                .isInstanceOf(ControlPlaneException.class)
                .hasMessageContainingAll(
                        "kube-scheduler", "cannot download", "Install micromamba", "KUBEBUILDER_ASSETS");
        assertThatThrownBy(() -> programs("mac os x").path(Program.SCHEDULER)).hasMessageContaining("Linux only");
    }

    private Programs programs(String system) {
        URI base = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
        Releases releases = new Releases(base.resolve("/kubernetes/"), base.resolve("/etcd/"), system, "amd64");
        return new Programs(environment, releases, progress::add);
    }

    private void publishServer(String content) {
        site.put(SERVER, content.getBytes(UTF_8));
        site.put(SERVER + ".sha256", (Hashing.sha256().hashString(content, UTF_8) + "\n").getBytes(UTF_8));
    }

    private void micromamba(String body) throws IOException {
        environment.put(
                "PATH",
                script(home.resolve("path/micromamba"), body).getParent().toString());
    }

    private static Path script(Path file, String body) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, "#!/bin/sh\n" + body + "\n");
        assertThat(file.toFile().setExecutable(true)).isTrue();
        return file;
    }
}
