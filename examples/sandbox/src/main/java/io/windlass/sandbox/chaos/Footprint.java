package io.windlass.sandbox.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a replica holds at one moment: the bytes that a full collection leaves, and its threads. */
record Footprint(long heapBytes, long threads) {
    private static final Pattern HEAP = Pattern.compile("(?m)^Total +\\d+ +(\\d+)");
    private static final Pattern THREADS = Pattern.compile("(?m)^jvm_threads_live_threads (\\d+)");
    private static final int CLASSES_LOGGED = 40;

    /** Measures it, and logs the classes that hold the most, by which a leak can be named. */
    static Footprint of(Replica replica, Consumer<String> log) {
        String histogram = histogram(replica.process().pid());
        histogram.lines().limit(CLASSES_LOGGED).forEach(log);
        return new Footprint(
                find(HEAP, histogram), find(THREADS, replica.probe("/metrics").orElse("no answer from /metrics")));
    }

    private static String histogram(long pid) {
        try {
            Process jcmd = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "jcmd")
                                    .toString(),
                            "-J-XX:+UseSerialGC",
                            "-J-XX:TieredStopAtLevel=1",
                            Long.toString(pid),
                            "GC.class_histogram")
                    .redirectErrorStream(true)
                    .start();
            return new String(jcmd.getInputStream().readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot run jcmd, which comes with a JDK", e);
        }
    }

    private static long find(Pattern figure, String text) {
        Matcher match = figure.matcher(text);
        if (!match.find()) {
            throw new Violation(
                    "cannot measure a replica: " + text.lines().limit(2).toList());
        }
        return Long.parseLong(match.group(1));
    }
}
