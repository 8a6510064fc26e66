package io.windlass.testkit.controlplane;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds each program, and installs it when it is nowhere. */
final class Programs {
    static final String KUBERNETES_VERSION = "1.34.3";

    private final Map<String, String> environment;
    private final Releases releases;
    private final Consumer<String> progress;
    private final Path cache;

    Programs(Map<String, String> environment, Releases releases, Consumer<String> progress) {
        this.environment = environment;
        this.releases = releases;
        this.progress = progress;
        Path home = Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")));
        this.cache = folders("XDG_CACHE_HOME")
                .findFirst()
                .orElse(home.resolve(".cache"))
                .resolve("kubernetes-" + KUBERNETES_VERSION);
    }

    Path path(Program program) {
        return find(program).orElseGet(() -> installOnce(program));
    }

    private Optional<Path> find(Program program) {
        Stream<Path> cached = Stream.of(cache.resolve("bin"), cache.resolve("conda/bin"));
        return executable(
                Stream.concat(Stream.concat(folders("KUBEBUILDER_ASSETS"), cached), folders("PATH")),
                program.toString());
    }

    private Stream<Path> folders(String variable) {
        return Arrays.stream(environment.getOrDefault(variable, "").split(File.pathSeparator))
                .filter(folder -> !folder.isBlank())
                .map(folder -> Path.of(folder).toAbsolutePath());
    }

    private static Optional<Path> executable(Stream<Path> folders, String name) {
        return folders.map(folder -> folder.resolve(name))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    /** A file lock keeps other processes out. It cannot be waited for within one, hence the monitor. */
    private Path installOnce(Program program) {
        synchronized (Programs.class) {
            try {
                Path lockFile = Files.createDirectories(cache).resolve("lock");
                try (FileChannel channel =
                        FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                    channel.lock();
                    return find(program).orElseGet(() -> install(program));
                }
            } catch (IOException e) {
                throw missing(program, "the cache " + cache + " cannot be written: " + e, e);
            }
        }
    }

    private Path install(Program program) {
        String condaFailure;
        try {
            return installWithMicromamba(program);
        } catch (IOException | ControlPlaneException e) {
            condaFailure = String.valueOf(e.getMessage());
            progress.accept(condaFailure + "; trying the official release");
        }
        try {
            return releases.download(program, Files.createDirectories(cache.resolve("bin")), progress);
        } catch (IOException | ControlPlaneException e) {
            throw missing(program, condaFailure + "; " + e.getMessage(), e);
        }
    }

    private Path installWithMicromamba(Program program) throws IOException {
        Path micromamba = executable(folders("PATH"), "micromamba")
                .orElseThrow(() -> new IOException("micromamba is not on the PATH"));
        Path prefix = cache.resolve("conda");
        progress.accept("installing Kubernetes " + KUBERNETES_VERSION + " and etcd from conda-forge into " + prefix);
        Folders.delete(prefix);
        ProcessBuilder create = new ProcessBuilder(
                micromamba.toString(),
                "create",
                "--yes",
                "--prefix",
                prefix.toString(),
                "--override-channels",
                "--channel",
                "conda-forge",
                "kubernetes-server=" + KUBERNETES_VERSION,
                "kubernetes-client=" + KUBERNETES_VERSION,
                "etcd");
        Path log = cache.resolve("micromamba.log");
        Files.deleteIfExists(log);
        try (ChildProcess process = ChildProcess.start(create, log)) {
            for (int seconds = 10; !process.endsWithin(Duration.ofSeconds(10)); seconds += 10) {
                progress.accept("micromamba is still at work after " + seconds + " s; its log is " + log);
            }
            if (process.awaitExit(Duration.ZERO) != 0) {
                Folders.delete(prefix);
                throw new IOException("micromamba failed (see " + log + ")");
            }
        }
        return find(program).orElseThrow(() -> new IOException("micromamba did not install " + program));
    }

    private ControlPlaneException missing(Program program, String attempts, Exception cause) {
        return new ControlPlaneException(
                program + " is not in KUBEBUILDER_ASSETS, " + cache.resolve("bin")
                        + " or the PATH, and could not be installed: " + attempts
                        + ". Install micromamba, or put etcd and the programs of Kubernetes " + KUBERNETES_VERSION
                        + " in a folder and name it in KUBEBUILDER_ASSETS",
                cause);
    }
}
