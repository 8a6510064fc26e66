package io.windlass.benchmarks.harness;

import io.windlass.testkit.controlplane.ChildProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * What a process has used since it was started, as Linux counts it: every thread, compiler and collector included.
 *
 * @param mebibytes its resident memory now
 */
public record Usage(double cpuMillis, double mebibytes, double peakMebibytes) {
    /** Reads it from a process that is still running. */
    public static Usage of(ChildProcess process) {
        Duration cpu = ProcessHandle.of(process.pid())
                .flatMap(handle -> handle.info().totalCpuDuration())
                .orElseThrow();
        try {
            List<String> status = Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status"));
            return new Usage(cpu.toNanos() / 1e6, mebibytes(status, "VmRSS:"), mebibytes(status, "VmHWM:"));
        } catch (IOException e) {
            throw new UncheckedIOException("resident memory can be read only on Linux", e);
        }
    }

    private static double mebibytes(List<String> status, String field) {
        String line =
                status.stream().filter(one -> one.startsWith(field)).findFirst().orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", "")) / 1024.0;
    }
}
