package io.windlass.benchmarks.daemons;

import io.windlass.benchmarks.harness.Java;
import io.windlass.benchmarks.report.Report;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of the daemons that are compared, and the command that starts it. */
record Side(String name, List<String> command) {
    /** Returns ours, and the peer if there is one. A peer is a shell command, so that it can prepare and then exec. */
    static List<Side> of(String daemon, String arguments, @Nullable String peer) {
        List<String> ours = new ArrayList<>(List.of("sh", "-c", "exec \"$@\" " + arguments, "sh"));
        ours.addAll(Java.withDaemonOptions(
                "-jar", Path.of(daemon, "target", daemon + ".jar").toString()));
        Side windlass = new Side(Report.OURS, ours);
        return peer == null
                ? List.of(windlass)
                : List.of(windlass, new Side("Peer", List.of("sh", "-c", "exec " + peer)));
    }
}
