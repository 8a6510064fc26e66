package io.windlass.benchmarks.harness;

import io.windlass.testkit.controlplane.ChildProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** What a process has used since it was started, as Linux counts it: every thread, compiler and collector included. */
public record Usage(double cpuMillis, double peakMebibytes) {
    /** Reads it from a process that is still running. */
    public static Usage of(ChildProcess process) {
        Duration cpu = ProcessHandle.of(process.pid())
                .flatMap(handle -> handle.info().totalCpuDuration())
                .orElseThrow();
        try (Stream<String> status = Files.lines(Path.of("/proc", Long.toString(process.pid()), "status"))) {
            String peak =
                    status.filter(line -> line.startsWith("VmHWM:")).findFirst().orElseThrow();
            return new Usage(cpu.toNanos() / 1e6, Long.parseLong(peak.replaceAll("\\D", "")) / 1024.0);
        } catch (IOException e) {
            throw new UncheckedIOException("peak memory can be read only on Linux", e);
        }
    }
}
