package io.windlass.sandbox;

import io.windlass.daemon.DaemonException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A built copy of Windlass. */
record Project(Path root) {
    /** Finds the copy that this class was loaded from, as a jar or as a folder of classes. */
    static Project here() {
        try {
            Path code = Path.of(Project.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            return new Project(code.resolve("../../../..").normalize());
        } catch (URISyntaxException e) {
            throw new IllegalStateException("cannot tell where the sandbox's jar is", e);
        }
    }

    /** Returns the command that runs a daemon's jar, with the JVM options that its image has. */
    ProcessBuilder command(String daemon, List<String> arguments) {
        Path jar = root.resolve(daemon).resolve("target").resolve(daemon + ".jar");
        if (!Files.isRegularFile(jar)) {
            throw new DaemonException(jar + " is missing: run mvn package, or ./sandbox");
        }
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + root.resolve("controller-daemon/jvm.options"),
                "-jar",
                jar.toString()));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command);
        // A daemon takes settings from variables, and would take itself for a pod if this ran in one.
        builder.environment().keySet().retainAll(Set.of("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR"));
        return builder;
    }
}
