package io.windlass.testkit.controlplane;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChildProcessTest {
    private static final Duration LIMIT = Duration.ofMinutes(2);

    @TempDir
    Path folder;

    /** A JVM that starts a child, says its id and waits to be killed. */
    static final class Parent {
        private Parent() {}

        public static void main(String[] args) {
            ChildProcess child = ChildProcess.start(new ProcessBuilder("sleep", "600"), Path.of(args[0]));
            System.out.println("child " + child.pid());
            child.awaitExit(LIMIT);
        }
    }

    @Test
    void aChildEndsWhenItsJvmIsKilled() {
        ProcessBuilder jvm = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Parent.class.getName(),
                folder.resolve("child.log").toString());
        try (ChildProcess parent = ChildProcess.start(jvm, folder.resolve("parent.log"))) {
            parent.awaitReady(LIMIT, () -> parent.output().contains("child "));
            List<ProcessHandle> family =
                    ProcessHandle.of(parent.pid()).orElseThrow().descendants().toList();
            assertThat(family).hasSize(2);
            parent.signal(ChildProcess.Signal.KILL);
            // A process that nobody has reaped yet counts as alive, but has no command.
            await().atMost(LIMIT)
                    .until(() -> family.stream()
                            .allMatch(member -> member.info().command().isEmpty()));
        }
    }

    @Test
    void closingLeavesNoProcess() {
        List<ProcessHandle> before = ProcessHandle.current().descendants().toList();
        ChildProcess.start(new ProcessBuilder("sleep", "600"), folder.resolve("log"))
                .close();
        assertThat(ProcessHandle.current().descendants()).isSubsetOf(before);
    }

    @Test
    void anEarlyExitShowsTheLog() {
        ProcessBuilder failing = new ProcessBuilder("sh", "-c", "echo no luck >&2; exit 3");
        try (ChildProcess process = ChildProcess.start(failing, folder.resolve("log"))) {
            assertThatThrownBy(() -> process.awaitReady(LIMIT, () -> false))
                    .hasMessageContainingAll("status 3", "no luck");
        }
    }
}
