package io.windlass.benchmarks.library;

import io.windlass.benchmarks.harness.Java;
import io.windlass.benchmarks.harness.Rounds;
import io.windlass.benchmarks.report.Measure;
import io.windlass.benchmarks.report.Report;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Runs {@link QueueThroughput} under JMH, in a new JVM for each sample. */
@Command(name = "queue", description = "The work queue's throughput under JMH, with one and with four workers.")
public final class QueueBenchmark implements Callable<Integer> {
    @Mixin
    private Rounds rounds = new Rounds();

    @Override
    public Integer call() throws IOException {
        for (int workers : List.of(1, 4)) {
            Measure measure = Measure.rate(
                    "Queue throughput, " + workers + (workers == 1 ? " worker" : " workers"),
                    "million keys a second",
                    1);
            rounds.alternate(
                    List.of("windlass", "clientJava"),
                    method -> rounds.report()
                            .add(
                                    method.equals("windlass") ? Report.OURS : Contestant.CLIENT_JAVA.title,
                                    measure,
                                    keysPerSecond(method, workers) / 1e6));
        }
        rounds.publish("queue");
        return 0;
    }

    private static double keysPerSecond(String method, int workers) {
        List<String> daemonOptions = Java.withDaemonOptions();
        try {
            return new Runner(new OptionsBuilder()
                            .include(QueueThroughput.class.getName() + "." + method)
                            .threads(workers)
                            .forks(1)
                            .jvmArgs(daemonOptions
                                    .subList(1, daemonOptions.size())
                                    .toArray(String[]::new))
                            .warmupIterations(2)
                            .warmupTime(TimeValue.seconds(1))
                            .measurementIterations(3)
                            .measurementTime(TimeValue.seconds(1))
                            .shouldFailOnError(true)
                            .verbosity(VerboseMode.SILENT)
                            .build())
                    .runSingle()
                    .getPrimaryResult()
                    .getScore();
        } catch (RunnerException e) {
            throw new IllegalStateException("JMH failed on " + method, e);
        }
    }
}
