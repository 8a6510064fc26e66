package io.windlass.testkit.controlplane;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.windlass.stability.Experimental;
import io.windlass.time.Durations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** A program that ends when it is closed or when this JVM does, even by SIGKILL. Safe for any thread. */
@Experimental
public final class ChildProcess implements AutoCloseable {
    private static final int LINES_IN_AN_ERROR = 5;

    private final String name;
    private final Process process;
    private final Path log;
    private final CompletableFuture<Void> ended;

    /** What can be sent to a process. */
    public enum Signal {
        /** Asks it to stop. */
        TERM,
        /** What Ctrl-C sends. */
        INT,
        /** Ends it at once. */
        KILL,
        /** Freezes it. */
        STOP,
        /** Lets a frozen one go on. */
        CONT
    }

    private ChildProcess(String name, Process process, Path log, Watchdog watchdog) {
        this.name = name;
        this.process = process;
        this.log = log;
        this.ended = process.onExit().thenRun(watchdog::dismiss);
    }

    /**
     * Starts the command, and appends both its output streams to {@code log}.
     *
     * @throws ControlPlaneException if it cannot be run
     */
    public static ChildProcess start(ProcessBuilder command, Path log) {
        String name = String.valueOf(Path.of(command.command().get(0)).getFileName());
        try {
            Process process = command.redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                    .start();
            try {
                return new ChildProcess(name, process, log, Watchdog.killing(process));
            } catch (IOException e) {
                process.destroyForcibly();
                throw e;
            }
        } catch (IOException e) {
            throw new ControlPlaneException("cannot start " + name + ": " + e.getMessage(), e);
        }
    }

    /** Returns its process id. */
    public long pid() {
        return process.pid();
    }

    /** Returns whether it has not ended. A frozen process is alive. */
    public boolean isAlive() {
        return process.isAlive();
    }

    /** Returns all that is in its log. */
    public String output() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new ControlPlaneException("cannot read " + log + ": " + e, e);
        }
    }

    /**
     * Sends the signal.
     *
     * @throws ControlPlaneException if the process has ended
     */
    public void signal(Signal signal) {
        ProcessBuilder kill =
                new ProcessBuilder("/bin/sh", "-c", "kill -s \"$1\" \"$2\"", "sh", signal.name(), Long.toString(pid()));
        try {
            if (!isAlive() || kill.start().onExit().join().exitValue() != 0) {
                throw failure("has ended, so it cannot take SIG" + signal);
            }
        } catch (IOException e) {
            throw new ControlPlaneException("cannot send SIG" + signal + " to " + name + ": " + e.getMessage(), e);
        }
    }

    /**
     * Waits for it to end, and returns its exit status.
     *
     * @throws ControlPlaneException if it still runs after {@code limit}
     */
    public int awaitExit(Duration limit) {
        if (!endsWithin(limit)) {
            throw failure("still runs after " + Durations.format(limit));
        }
        return process.exitValue();
    }

    /**
     * Waits until {@code ready} holds.
     *
     * @throws ControlPlaneException with the end of the log, if the process ends first or {@code limit} passes
     */
    public void awaitReady(Duration limit, BooleanSupplier ready) {
        boolean settled = Polling.within(limit, () -> !isAlive() || ready.getAsBoolean());
        if (!isAlive()) {
            throw failure("exited with status " + process.exitValue());
        }
        if (!settled) {
            throw failure("is not ready after " + Durations.format(limit));
        }
    }

    boolean endsWithin(Duration limit) {
        return Polling.within(limit, () -> !isAlive());
    }

    private ControlPlaneException failure(String what) {
        List<String> lines = output().lines().toList();
        List<String> last = lines.subList(Math.max(0, lines.size() - LINES_IN_AN_ERROR), lines.size());
        return new ControlPlaneException(name + " " + what + "; its log ends:\n" + String.join("\n", last), null);
    }

    /** Kills it, and returns once it is gone. */
    @Override
    public void close() {
        process.destroyForcibly();
        ended.join();
    }
}
