package io.windlass.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The archive that this build made, unpacked as a user would. */
record Archive(Path root) {
    static final String VERSION = System.getProperty("windlass.version");
    static final List<String> DAEMONS = List.of("virt-controller", "virt-operator", "cdi-controller");

    static Archive unpackIn(Path parent) throws IOException {
        Path folder = Files.createDirectory(parent.toRealPath().resolve("my programs"));
        String name = "windlass-" + VERSION;
        Outcome tar =
                Outcome.of(new ProcessBuilder("tar", "-xzf", "target/" + name + ".tar.gz", "-C", folder.toString()));
        assertThat(tar).isEqualTo(new Outcome(0, ""));
        return new Archive(folder.resolve(name));
    }

    Path launcher(String program) {
        return root.resolve("bin").resolve(program);
    }

    /** Returns a command that runs outside the checkout, on the JDK of this build. */
    ProcessBuilder command(Path launcher, String... arguments) {
        ProcessBuilder command = new ProcessBuilder(launcher.toString())
                .directory(root.getParent().toFile());
        command.command().addAll(List.of(arguments));
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        // The JVM announces these in its output.
        command.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        return command;
    }
}
