package io.windlass.daemon.check;

import static java.util.Objects.requireNonNull;

import io.windlass.client.Transport;
import io.windlass.daemon.ClusterOptions;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * Reads a cluster, changes nothing, and lists what stands in the way of switching to a daemon. It exits with 0 only
 * if it read everything and found nothing. Not thread-safe.
 *
 * <pre>{@code
 * daemon.command(new CheckCommand(survey -> survey.inspect(Website.KIND, Support::findings)));
 * }</pre>
 */
@Command(
        name = "check",
        description =
                "List what this daemon cannot take over in a cluster. Changes nothing; exits with 0 only if there is nothing.")
public final class CheckCommand implements Callable<Integer> {
    private enum Output {
        TABLE,
        JSON
    }

    private final Consumer<Survey> inspection;

    @Mixin
    private ClusterOptions cluster = new ClusterOptions();

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAME",
            description = "Check only this namespace. Default: all.")
    private String namespace = "";

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORM",
            description = "table or json. Default: table.")
    private Output output = Output.TABLE;

    @Spec
    private @Nullable CommandSpec spec;

    /** Creates the command. The inspection calls {@link Survey#inspect} for each kind that the daemon would manage. */
    public CheckCommand(Consumer<Survey> inspection) {
        this.inspection = inspection;
    }

    @Override
    public Integer call() {
        try (Transport transport = cluster.connection().open()) {
            // Any web server answers 404 to a list, which would read as a cluster with nothing in it.
            ClusterOptions.requireApiServer(transport);
            Survey survey = new Survey(transport, namespace, cluster.ownNamespace());
            inspection.accept(survey);
            Report report = survey.report();
            requireNonNull(spec).commandLine().getOut().println(output == Output.JSON ? report.json() : report.table());
            return report.isSafe() ? 0 : 1;
        }
    }
}
