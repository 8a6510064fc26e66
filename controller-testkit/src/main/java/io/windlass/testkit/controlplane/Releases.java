package io.windlass.testkit.controlplane;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The official builds of Kubernetes and etcd. A file reaches the cache only whole and with its published sum.
 *
 * @param system as Go names it, such as {@code linux}
 * @param architecture as Go names it, such as {@code amd64}
 */
record Releases(URI kubernetes, URI etcd, String system, String architecture) {
    static final String ETCD_VERSION = "v3.6.5";
    private static final int TIMEOUT_MILLIS = 30_000;
    private static final int PROGRESS_STEP = 16 << 20;

    static Releases official() {
        String machine = System.getProperty("os.arch");
        return new Releases(
                URI.create("https://dl.k8s.io/release/v" + Programs.KUBERNETES_VERSION + "/bin/"),
                URI.create("https://github.com/etcd-io/etcd/releases/download/" + ETCD_VERSION + "/"),
                System.getProperty("os.name").toLowerCase(Locale.ROOT),
                Map.of("x86_64", "amd64", "aarch64", "arm64").getOrDefault(machine, machine));
    }

    Path download(Program program, Path folder, Consumer<String> progress) throws IOException {
        if (!system.equals("linux")) {
            throw new IOException("Kubernetes publishes its servers for Linux only, and this is " + system);
        }
        Path scratch = Files.createTempDirectory(folder, "download");
        try {
            Path file = program == Program.ETCD ? etcd(scratch, progress) : kubernetes(program, scratch, progress);
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
            return Files.move(file, folder.resolve(program.toString()), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Folders.delete(scratch);
        }
    }

    private Path kubernetes(Program program, Path scratch, Consumer<String> progress) throws IOException {
        URI source = kubernetes.resolve(system + "/" + architecture + "/" + program);
        String sum = text(URI.create(source + ".sha256")).strip();
        return fetch(source, sum, scratch.resolve(program.toString()), progress);
    }

    private Path etcd(Path scratch, Consumer<String> progress) throws IOException {
        String release = "etcd-" + ETCD_VERSION + "-" + system + "-" + architecture;
        String name = release + ".tar.gz";
        String sum = text(etcd.resolve("SHA256SUMS"))
                .lines()
                .filter(line -> line.endsWith(" " + name))
                .map(line -> line.split(" ")[0])
                .findFirst()
                .orElseThrow(() -> new IOException("etcd publishes no sum for " + name));
        fetch(etcd.resolve(name), sum, scratch.resolve(name), progress);
        ProcessBuilder unpack = new ProcessBuilder("tar", "-xzf", name, release + "/etcd").directory(scratch.toFile());
        try (ChildProcess tar = ChildProcess.start(unpack, scratch.resolve("tar.log"))) {
            if (tar.awaitExit(Duration.ofMinutes(5)) != 0) {
                throw new IOException(
                        "cannot unpack " + name + ": " + tar.output().strip());
            }
        }
        return scratch.resolve(release).resolve("etcd");
    }

    private static Path fetch(URI source, String sum, Path target, Consumer<String> progress) throws IOException {
        progress.accept("downloading " + source);
        try (InputStream in = open(source);
                HashingOutputStream out = new HashingOutputStream(Hashing.sha256(), Files.newOutputStream(target))) {
            long total = 0;
            for (byte[] part = in.readNBytes(PROGRESS_STEP); part.length > 0; part = in.readNBytes(PROGRESS_STEP)) {
                out.write(part);
                total += part.length;
                progress.accept(target.getFileName() + ": " + (total >> 20) + " MiB");
            }
            String actual = out.hash().toString();
            if (!actual.equalsIgnoreCase(sum)) {
                throw new IOException(source + " has the SHA-256 sum " + actual + ", which is not the published one");
            }
        }
        return target;
    }

    private static String text(URI source) throws IOException {
        try (InputStream in = open(source)) {
            return new String(in.readNBytes(1 << 16), UTF_8);
        }
    }

    /** Unlike the JDK's newer client, this one has a deadline on a body that stalls. */
    private static InputStream open(URI source) throws IOException {
        try {
            URLConnection connection = source.toURL().openConnection();
            connection.setConnectTimeout(TIMEOUT_MILLIS);
            connection.setReadTimeout(TIMEOUT_MILLIS);
            return connection.getInputStream();
        } catch (IOException e) {
            throw new IOException(
                    "cannot download " + source + " (" + e.getClass().getSimpleName() + ")", e);
        }
    }
}
