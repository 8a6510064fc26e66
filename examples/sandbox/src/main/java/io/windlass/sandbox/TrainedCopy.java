package io.windlass.sandbox;

import io.windlass.daemon.DaemonException;
import io.windlass.testkit.controlplane.ChildProcess;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/**
 * The daemons of an archive, each with an ahead-of-time cache of the classes that it uses. A cache fits only the JVM
 * that wrote it, so the copy has its own. A launcher uses both if it finds them beside its jar.
 */
final class TrainedCopy {
    private static final List<String> DAEMONS = List.of("virt-controller", "virt-operator", "cdi-controller");

    private static final int FIRST_JAVA_THAT_TRAINS = 25;

    /** The JVM ignores a cache if its jar's time has changed, and Jib gives every file of an image this one. */
    private static final FileTime TIME_IN_AN_IMAGE = FileTime.fromMillis(1000);

    /** No daemon names these. They are for whoever has to look into one. */
    private static final String DIAGNOSTIC_MODULES = "jdk.jcmd,jdk.jfr";

    /** Java 17 would refuse these in jvm.options. */
    private static final String RUNTIME_OPTIONS = "-XX:+UseCompactObjectHeaders";

    private final Path root;
    private final Path share;

    private TrainedCopy(Path root) {
        this.root = root;
        this.share = root.resolve("share/windlass");
    }

    /** Copies the launchers, the jars and their options. */
    static TrainedCopy begin(Project archive, Path folder) throws IOException {
        if (archive.layout() != Project.Layout.ARCHIVE) {
            throw new DaemonException("train copies an archive: run it as bin/sandbox of one; see docs/installing.md");
        }
        if (Files.exists(folder)) {
            throw new DaemonException(folder + " exists already; delete it, or name another folder");
        }
        if (Runtime.version().feature() < FIRST_JAVA_THAT_TRAINS) {
            throw new DaemonException("train needs JDK " + FIRST_JAVA_THAT_TRAINS + " or later, not "
                    + Runtime.version().feature() + "; name one in JAVA_HOME");
        }
        TrainedCopy copy = new TrainedCopy(folder);
        copy.take(archive, "share/windlass/jvm.options");
        for (String daemon : DAEMONS) {
            copy.take(archive, "bin/" + daemon);
            copy.take(archive, "share/windlass/" + daemon + ".jar");
            Files.setLastModifiedTime(copy.jarOf(daemon), TIME_IN_AN_IMAGE);
        }

        return copy;
    }

    private void take(Project archive, String file) throws IOException {
        Files.createDirectories(root.resolve(file).resolve("..").normalize());
        Files.copy(archive.root().resolve(file), root.resolve(file), StandardCopyOption.COPY_ATTRIBUTES);
    }

    void linkRuntime() {
        String modules = runTool(
                "jdeps",
                Stream.concat(
                                Stream.of("--print-module-deps", "--ignore-missing-deps", "--no-recursive"),
                                DAEMONS.stream().map(daemon -> jarOf(daemon).toString()))
                        .toArray(String[]::new));
        String unused = runTool(
                "jlink",
                "--add-modules=" + modules.strip() + "," + DIAGNOSTIC_MODULES,
                "--add-options=" + RUNTIME_OPTIONS,
                "--no-header-files",
                "--no-man-pages",
                "--output=" + share.resolve("runtime"));
    }

    private static String runTool(String name, String... arguments) {
        ToolProvider tool = ToolProvider.findFirst(name)
                .orElseThrow(() -> new DaemonException("this Java has no " + name + "; name a whole JDK in JAVA_HOME"));
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output);
        if (tool.run(writer, writer, arguments) != 0) {
            throw new DaemonException(name + " failed: " + output.toString().strip());
        }
        return output.toString();
    }

    /** Returns the copy as a project whose daemons write their caches as they exit. */
    Project recording() {
        return new Project(
                root,
                Project.Layout.ARCHIVE,
                daemon ->
                        List.of(share.resolve("runtime/bin/java").toString(), "-XX:AOTCacheOutput=" + cacheOf(daemon)));
    }

    /** By default the JVM starts without a cache that does not fit, so a bad one would only show as a slow start. */
    void requireUsableCaches(Path logs) {
        for (String daemon : DAEMONS) {
            if (!Files.isRegularFile(cacheOf(daemon))) {
                throw new DaemonException(daemon + " has written no cache");
            }
            ProcessBuilder command =
                    new ProcessBuilder(root.resolve("bin").resolve(daemon).toString(), "--version");
            command.environment().put("WINDLASS_JAVA_OPTS", "-XX:AOTMode=on");
            try (ChildProcess process = ChildProcess.start(command, logs.resolve(daemon + "-trained.log"))) {
                if (process.awaitExit(DaemonProcess.LIMIT) != 0) {
                    throw new DaemonException(daemon + " cannot use its cache: "
                            + process.output().strip());
                }
            }
        }
    }

    private Path cacheOf(String daemon) {
        return share.resolve(daemon + ".aot");
    }

    private Path jarOf(String daemon) {
        return share.resolve(daemon + ".jar");
    }
}
