package io.windlass.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProjectTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "examples/sandbox/target/sandbox.jar, controller-daemon/jvm.options, a/target/a.jar, mvn package",
        "examples/sandbox/target/classes, controller-daemon/jvm.options, a/target/a.jar, mvn package",
        "share/windlass/sandbox.jar, share/windlass/jvm.options, share/windlass/a.jar, unpack the archive"
    })
    void aDaemonIsFoundFromTheSandboxsOwnCode(String code, String options, String jar, String remedy)
            throws IOException {
        Path root = folder.resolve("my copy");
        Project project = Project.around(root.resolve(code));
        assertThat(project.root()).isEqualTo(root);

        create(root.resolve(options));
        assertThatThrownBy(() -> project.command("a", List.of())).hasMessageContainingAll(jar + " is missing", remedy);

        create(root.resolve(jar));
        assertThat(project.command("a", List.of("--help")).command())
                .endsWith("@" + root.resolve(options), "-jar", root.resolve(jar).toString(), "--help");
    }

    private static void create(Path file) throws IOException {
        Files.createDirectories(file.getParent());
        Files.createFile(file);
    }
}
