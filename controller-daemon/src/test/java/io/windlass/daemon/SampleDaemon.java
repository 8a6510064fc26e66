package io.windlass.daemon;

import static com.google.common.base.Preconditions.checkState;
import static org.awaitility.Awaitility.await;

import io.windlass.connect.Connection;
import io.windlass.controller.Result;
import io.windlass.daemon.check.CheckCommand;
import io.windlass.daemon.check.Finding;
import io.windlass.events.Event;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** A daemon for the tests. It stamps config maps, and misbehaves as their data asks. */
public final class SampleDaemon {
    static final Kind<JsonObject> MAPS = Kinds.CONFIG_MAP.raw();
    static final Kind<JsonObject> WIDGETS = Kind.of("example.com/v1", "Widget", "widgets", JsonObject.class);

    record Typed(Data data) {
        record Data(int count) {}
    }

    static final class Options implements Validated {
        @Option(names = "--stamp", required = true, description = "What to write.")
        @Environment({"STAMP", "OLD_STAMP"})
        String stamp = "";

        @Option(names = "--tag", description = "Tags.")
        Map<String, String> tags = new TreeMap<>();

        @Option(names = "--broken", description = "Fail while the controller is declared.")
        boolean broken;

        @Override
        public void validate(Mistakes mistakes) {
            mistakes.require(!stamp.isEmpty() && stamp.length() < 20, "--stamp", "must have 1 to 19 characters");
        }
    }

    @Command(name = "echo", description = "Print the words.")
    static final class Echo implements Callable<Integer> {
        @Parameters(arity = "1..*", paramLabel = "WORD")
        List<String> words;

        @Spec
        CommandSpec spec;

        @Override
        public Integer call() {
            if (words.contains("fail")) {
                throw new DaemonException("cannot echo that; say something else");
            }
            spec.commandLine().getOut().println(words);
            return words.size();
        }
    }

    private SampleDaemon() {}

    public static void main(String[] args) {
        System.exit(daemon(new Options()).run(args));
    }

    static Daemon daemon(Options options) {
        return Daemon.named("sample", "Stamps config maps.")
                .options("Stamping", options)
                .flagDefault("--port", "8182")
                .flagDefault("--own-namespace", "sample-system")
                .flagDefaultInPod("--tls-self-signed", "true")
                .flagAlias("--tls-cert-file", "--prom-cert-file")
                .ignoredFlags("Nothing is migrated.", "--migrator-image")
                .command(new Echo())
                .command(new CheckCommand(survey -> survey.inspect(MAPS, SampleDaemon::findings)))
                .prepare(host -> host.webhook("/validate", SampleDaemon::objection))
                .prepare(host -> host.setRequestRate(new Connection.Rate(300, 600)))
                .controller("maps", 5, (host, workers) -> stampMaps(host, workers, options))
                .controller(
                        "widgets",
                        (host, workers) -> host.manager()
                                .controller(WIDGETS)
                                .named("widgets")
                                .workers(workers)
                                .reconcile((widget, context) -> Result.done()));
    }

    private static List<Finding> findings(JsonObject map) {
        return map.object("data").has("unsupported")
                ? List.of(new Finding("data.unsupported", "is not\nsupported"))
                : List.of();
    }

    private static Optional<String> objection(Webhook.Review review) {
        return review.object().object("data").has("forbidden")
                ? Optional.of("no forbidden data on " + review.operation())
                : Optional.empty();
    }

    private static void stampMaps(Host host, int workers, Options options) {
        checkState(!options.broken, "it was told to break");
        host.manager().controller(MAPS).named("maps").workers(workers).reconcile((map, context) -> {
            JsonObject data = map.object("data");
            if (data.has("throw")) {
                throw new IllegalStateException(data.string("throw"));
            }
            if (data.has("die")) {
                throw new OutOfMemoryError("as asked");
            }
            if (data.has("holdUntil")) {
                holdUntilExists(Path.of(data.string("holdUntil")));
            }
            if (data.has("stampMe")) {
                context.update(MAPS, map, old -> old.edit("data", fields -> fields.with("stamp", options.stamp)));
                context.record(Event.normal("Stamped", "wrote " + options.stamp));
            }
            return Result.done();
        });
    }

    private static void holdUntilExists(Path file) {
        LoggerFactory.getLogger(SampleDaemon.class).info("Holding");
        await().forever().until(() -> Files.exists(file));
    }
}
