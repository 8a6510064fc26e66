package io.windlass.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.testkit.controlplane.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The sandbox from the unpacked archive, as a user runs it. */
class SandboxIT {
    private static final Duration LIMIT = Duration.ofMinutes(15);

    @TempDir
    Path folder;

    @Test
    void theTourPassesInAFolderWithASpaceAndLeavesNothing() throws IOException {
        Archive archive = Archive.unpackIn(folder);
        Path link = Files.createSymbolicLink(folder.resolve("tour"), archive.launcher("sandbox"));
        Path temporary = Files.createDirectory(folder.resolve("tmp"));
        ProcessBuilder command = archive.command(link, "--once");
        command.environment().put("JAVA_TOOL_OPTIONS", "-Djava.io.tmpdir=" + temporary);
        try (ChildProcess sandbox = ChildProcess.start(command, folder.resolve("output"))) {
            sandbox.awaitReady(LIMIT, () -> sandbox.output().contains("The tour."));
            List<ProcessHandle> started =
                    ProcessHandle.of(sandbox.pid()).orElseThrow().descendants().toList();

            assertThat(sandbox.awaitExit(LIMIT)).as(sandbox.output()).isZero();
            assertThat(sandbox.output())
                    .containsSubsequence(
                            "Deployed", "solo: Pending", "solo: Scheduling", "solo: Scheduled", "solo: Running")
                    .containsPattern("ImportInProgress \\d\\d?\\.\\d+%")
                    .contains(
                            "STAND-IN",
                            "cloned by copy",
                            "cloned by snapshot",
                            "13 of 13 steps passed",
                            "audit log: 0 of");
            assertThat(sandbox.output()).doesNotContain("SLF4J");
            assertThat(started).hasSizeGreaterThanOrEqualTo(7).noneMatch(ProcessHandle::isAlive);
            assertThat(temporary).isEmptyDirectory();
        }
    }
}
