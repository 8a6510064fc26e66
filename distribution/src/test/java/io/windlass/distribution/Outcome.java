package io.windlass.distribution;

import io.windlass.testkit.controlplane.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** How a command ended, and all that it printed. */
record Outcome(int status, String output) {
    static Outcome of(ProcessBuilder command) throws IOException {
        Path log = Files.createTempFile("output", ".log");
        try (ChildProcess process = ChildProcess.start(command, log)) {
            return new Outcome(process.awaitExit(Duration.ofMinutes(3)), process.output());
        } finally {
            Files.delete(log);
        }
    }
}
