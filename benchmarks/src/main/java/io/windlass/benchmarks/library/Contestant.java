package io.windlass.benchmarks.library;

import com.google.errorprone.annotations.Immutable;
import io.windlass.benchmarks.report.Report;
import io.windlass.json.Trim;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntSupplier;
import java.util.regex.Pattern;

/** The process in which one library runs. It lives until it is killed. */
enum Contestant {
    WINDLASS(Report.OURS, () -> new WindlassLibrary(Trim.NOTHING)),
    OPERATOR_SDK("Java Operator SDK", () -> new OperatorSdkLibrary()),
    CLIENT_JAVA("client-java-extended", () -> new ClientJavaLibrary()),
    WINDLASS_TRIMMED(Report.OURS, () -> new WindlassLibrary(Trim.keeping("spec.nodeName", "status.phase")));

    static final Pattern CACHED = Pattern.compile("cached (\\d+) pods in (\\d+) bytes, after (\\d+) ms of CPU\n");

    final String title;
    private final Maker maker;

    @Immutable
    private interface Maker {
        Library make();
    }

    Contestant(String title, Maker maker) {
        this.title = title;
        this.maker = maker;
    }

    /** Takes a contestant, {@code pods} or {@code parents}, and a namespace. */
    public static void main(String[] args) throws Exception {
        Library library = valueOf(args[0]).maker.make();
        if (args[1].equals("pods")) {
            // An empty cache first, so that the library's fixed costs are in the baseline.
            IntSupplier empty = library.cachePods("default");
            long before = retainedBytes();
            Duration cpuBefore = cpu();
            IntSupplier pods = library.cachePods(args[2]);
            long cpuMillis = cpu().minus(cpuBefore).toMillis();
            long bytes = retainedBytes() - before;
            System.out.printf(
                    Locale.ROOT,
                    "cached %d pods in %d bytes, after %d ms of CPU\n",
                    pods.getAsInt() + empty.getAsInt(),
                    bytes,
                    cpuMillis);
        } else {
            library.reconcileParents(args[2]);
        }
        new CountDownLatch(1).await();
    }

    private static Duration cpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    private static long retainedBytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
