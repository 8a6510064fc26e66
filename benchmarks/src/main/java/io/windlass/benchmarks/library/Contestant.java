package io.windlass.benchmarks.library;

import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.Immutable;
import io.windlass.benchmarks.report.Report;
import io.windlass.json.Trim;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;
import java.util.regex.Pattern;

/** The process in which one library runs. It lives until it is killed. */
enum Contestant {
    WINDLASS(Report.OURS, () -> new WindlassLibrary(Trim.NOTHING)),
    OPERATOR_SDK("Java Operator SDK", () -> new OperatorSdkLibrary()),
    CLIENT_JAVA("client-java-extended", () -> new ClientJavaLibrary()),
    WINDLASS_TRIMMED(Report.OURS, () -> new WindlassLibrary(Trim.keeping("spec.nodeName", "status.phase")));

    /** One of each library. */
    static final ImmutableList<Contestant> RIVALS = ImmutableList.of(WINDLASS, OPERATOR_SDK, CLIENT_JAVA);

    static final Pattern CACHED = Pattern.compile("cached (\\d+) pods in (\\d+) bytes, after (\\d+) ms of CPU\n");
    static final Pattern HOLDING = Pattern.compile("holds (\\d+) pods\n");
    static final Pattern WORKING = Pattern.compile("began to reconcile\n");
    static final Pattern SERVED = Pattern.compile("reconciled the fresh parent at (\\S+)\n");
    static final String FRESH = "fresh";

    /** What a visit waits for stands for one quick request. A reconciler that does nothing leaves no backlog. */
    private static final Duration VISIT = Duration.ofMillis(5);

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

    /** Takes a contestant, a program, a namespace, and the name of the run. */
    public static void main(String[] args) throws Exception {
        Library library = valueOf(args[0]).maker.make();
        switch (args[1]) {
            case "cache" -> cache(library, args[2]);
            case "hold" ->
                System.out.print("holds " + library.cachePods(args[2]).getAsInt() + " pods\n");
            case "converge" -> library.convergeParents(args[2], args[3]);
            case "visit" -> visit(library, args[2]);
            default -> throw new IllegalArgumentException("there is no program " + args[1]);
        }
        new CountDownLatch(1).await();
    }

    private static void cache(Library library, String namespace) throws Exception {
        // An empty cache first, so that the library's fixed costs are in the baseline.
        IntSupplier empty = library.cachePods("default");
        long before = retainedBytes();
        Duration cpuBefore = cpu();
        IntSupplier pods = library.cachePods(namespace);
        long cpuMillis = cpu().minus(cpuBefore).toMillis();
        long bytes = retainedBytes() - before;
        System.out.printf(
                Locale.ROOT,
                "cached %d pods in %d bytes, after %d ms of CPU\n",
                pods.getAsInt() + empty.getAsInt(),
                bytes,
                cpuMillis);
    }

    private static void visit(Library library, String namespace) throws Exception {
        AtomicBoolean begun = new AtomicBoolean();
        library.visitParents(namespace, name -> {
            Uninterruptibles.sleepUninterruptibly(VISIT);
            if (!begun.getAndSet(true)) {
                System.out.print("began to reconcile\n");
            }
            if (name.equals(FRESH)) {
                System.out.print("reconciled the fresh parent at " + Instant.now() + "\n");
            }
        });
    }

    private static Duration cpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    private static long retainedBytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
