package io.windlass.benchmarks.harness;

import static com.google.common.base.Preconditions.checkState;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Command lines for the JVM that runs the benchmark. */
public final class Java {
    private Java() {}

    /** Returns {@code java} with the daemons' options, and then these arguments. */
    public static List<String> withDaemonOptions(String... arguments) {
        Path options = Path.of("controller-daemon", "jvm.options");
        checkState(Files.exists(options), "there is no %s here: run the benchmarks from the checkout's root", options);
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "@" + options));
        command.addAll(List.of(arguments));
        return command;
    }
}
