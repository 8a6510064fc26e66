package io.windlass.testkit.controlplane;

import java.io.IOException;
import java.nio.file.Path;

/**
 * A shell that cleans up if this JVM dies. It reads from a pipe that only the JVM holds, so it notices even SIGKILL,
 * which no shutdown hook does.
 */
final class Watchdog {
    private final Process shell;

    private Watchdog(String action, String argument) throws IOException {
        // Ctrl-C reaches the whole process group, and the watchdog has to outlive it.
        String script = "trap '' INT TERM HUP; read -r dismissed || { " + action + "; }";
        this.shell = new ProcessBuilder("/bin/sh", "-c", script, "windlass-watchdog", argument)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    static Watchdog killing(Process process) throws IOException {
        return new Watchdog("kill -KILL \"$1\"", Long.toString(process.pid()));
    }

    /** The pause lets the other watchdogs end the programs that write there. */
    static Watchdog deleting(Path folder) throws IOException {
        return new Watchdog("sleep 1; rm -rf -- \"$1\"", folder.toString());
    }

    /** Ends the shell without its clean-up. */
    void dismiss() {
        shell.destroyForcibly().onExit().join();
    }
}
