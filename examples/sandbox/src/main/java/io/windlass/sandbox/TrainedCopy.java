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
import java.util.Optional;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/**
 * The daemons of an archive, each with a class-data archive of the classes that it uses. That fits only the JVM that
 * wrote it, so the copy has its own. A launcher uses both if it finds them beside its jar.
 */
final class TrainedCopy {
    private static final List<String> DAEMONS = List.of("virt-controller", "virt-operator", "cdi-controller");

    /** The JVM ignores class data if its jar's time has changed, and Jib gives every file of an image this one. */
    private static final FileTime TIME_IN_AN_IMAGE = FileTime.fromMillis(1000);

    /** No daemon names these. Java 17 has the elliptic curves of TLS in the first; the others are for diagnosis. */
    private static final String MORE_MODULES = "jdk.crypto.ec,jdk.jcmd,jdk.jfr";

    private final Path folder;
    private final Path share;

    private TrainedCopy(Path folder) {
        this.folder = folder;
        this.share = folder.resolve("share/windlass");
    }

    /** Copies the launchers, the jars and their options. */
    static TrainedCopy begin(Project archive, Path folder) throws IOException {
        if (archive.layout() != Project.Layout.ARCHIVE) {
            throw new DaemonException("train copies an archive: run it as bin/sandbox of one; see docs/installing.md");
        }
        if (Files.exists(folder)) {
            throw new DaemonException(folder + " exists already; delete it, or name another folder");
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
        Files.createDirectories(folder.resolve(file).resolve("..").normalize());
        Files.copy(archive.root().resolve(file), folder.resolve(file), StandardCopyOption.COPY_ATTRIBUTES);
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
                "--add-modules=" + modules.strip() + "," + MORE_MODULES,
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

    /** Returns the copy as a project whose daemons list the classes that they load. */
    Project recording() {
        return new Project(
                folder,
                Project.Layout.ARCHIVE,
                daemon -> List.of(java(), "-XX:DumpLoadedClassList=" + classesOf(daemon)));
    }

    /**
     * Turns each list into class data, and checks that the launcher can use it. Java 17 looks for the jar under the path
     * that it is given here, so a copy for an image names it from the image's root, where a container starts.
     */
    void saveClassData(Optional<Path> imageRoot, Path logs) throws IOException {
        for (String daemon : DAEMONS) {
            Path jar = imageRoot.map(root -> root.relativize(jarOf(daemon))).orElse(jarOf(daemon));
            ProcessBuilder dump = new ProcessBuilder(
                    java(),
                    "@" + share.resolve("jvm.options"),
                    "-Xshare:dump",
                    "-XX:SharedClassListFile=" + classesOf(daemon),
                    "-XX:SharedArchiveFile=" + share.resolve(daemon + ".jsa"),
                    "-cp",
                    jar.toString());
            // By default the JVM starts without class data that does not fit, which would show only as a slow start.
            ProcessBuilder check =
                    new ProcessBuilder(folder.resolve("bin").resolve(daemon).toString(), "--version");
            check.environment().put("WINDLASS_JAVA_OPTS", "-Xshare:on");
            Path start = imageRoot.orElse(folder);
            run(dump.directory(start.toFile()), logs.resolve(daemon + "-dump.log"));
            run(check.directory(start.toFile()), logs.resolve(daemon + "-check.log"));
            Files.delete(classesOf(daemon));
        }
    }

    private static void run(ProcessBuilder command, Path log) {
        try (ChildProcess process = ChildProcess.start(command, log)) {
            if (process.awaitExit(DaemonProcess.LIMIT) != 0) {
                throw new DaemonException(String.join(" ", command.command()) + " failed: "
                        + process.output().strip());
            }
        }
    }

    private String java() {
        return share.resolve("runtime/bin/java").toString();
    }

    private Path classesOf(String daemon) {
        return share.resolve(daemon + ".classlist");
    }

    private Path jarOf(String daemon) {
        return share.resolve(daemon + ".jar");
    }
}
