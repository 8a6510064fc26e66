package io.windlass.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The {@code ./sandbox} script of a checkout. */
class CheckoutIT {
    @TempDir
    Path folder;

    @Test
    void itRunsWhatIsBuiltInAFolderWithASpace() throws IOException {
        Path root = folder.resolve("my clone");
        for (String file : List.of(
                "sandbox",
                "controller-daemon/jvm.options",
                "examples/sandbox/target/sandbox.jar",
                "virt-controller/target/virt-controller.jar",
                "virt-operator/target/virt-operator.jar",
                "cdi-controller/target/cdi-controller.jar")) {
            Files.createDirectories(root.resolve(file).getParent());
            Files.copy(Path.of("..", file), root.resolve(file));
        }
        ProcessBuilder command = new ProcessBuilder(root.resolve("sandbox").toString(), "--help");
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));

        Outcome outcome = Outcome.of(command);

        assertThat(outcome.output()).contains("Usage: sandbox").doesNotContain("building");
        assertThat(outcome.status()).isZero();
    }
}
