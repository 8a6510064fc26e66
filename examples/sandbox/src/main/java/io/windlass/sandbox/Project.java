package io.windlass.sandbox;

import io.windlass.daemon.DaemonException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * A built copy of Windlass: a checkout, or the unpacked archive, which may be read-only.
 *
 * @param jvm gives the first words of the command that runs a daemon: {@code java}, and options of its own
 */
record Project(Path root, Layout layout, Function<String, List<String>> jvm) {
    /** Runs the daemons on the JVM that runs this. */
    Project(Path root, Layout layout) {
        this(
                root,
                layout,
                daemon -> List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    }
    /** Where a copy keeps its jars. Both have {@code examples/manifests} under the root. */
    enum Layout {
        CHECKOUT,
        ARCHIVE
    }

    /** Finds the copy that this class was loaded from, as a jar or as a folder of classes. */
    static Project here() {
        try {
            return around(Path.of(Project.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI()));
        } catch (URISyntaxException e) {
            throw new IllegalStateException("cannot tell where the sandbox's jar is", e);
        }
    }

    static Project around(Path code) {
        return code.resolve("..").normalize().endsWith("share/windlass")
                ? new Project(code.resolve("../../..").normalize(), Layout.ARCHIVE)
                : new Project(code.resolve("../../../..").normalize(), Layout.CHECKOUT);
    }

    /** Returns the command that runs a daemon's jar, with the JVM options that its image has. */
    ProcessBuilder command(String daemon, List<String> arguments) {
        List<String> command = new ArrayList<>(jvm.apply(daemon));
        command.addAll(List.of(
                "@" + find("controller-daemon", "jvm.options"),
                "-jar",
                find(daemon + "/target", daemon + ".jar").toString()));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command);
        // A daemon takes settings from variables, and would take itself for a pod if this ran in one.
        builder.environment().keySet().retainAll(Set.of("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR"));
        return builder;
    }

    private Path find(String folderInACheckout, String name) {
        boolean checkout = layout == Layout.CHECKOUT;
        Path file =
                root.resolve(checkout ? folderInACheckout : "share/windlass").resolve(name);
        if (!Files.isRegularFile(file)) {
            throw new DaemonException(
                    file + " is missing: " + (checkout ? "run mvn package, or ./sandbox" : "unpack the archive again"));
        }
        return file;
    }
}
