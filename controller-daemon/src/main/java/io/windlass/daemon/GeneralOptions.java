package io.windlass.daemon;

import io.windlass.daemon.logging.Logs;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The configuration file and the log. */
final class GeneralOptions implements Validated {
    /** Read before the other options have their values, since it supplies some of them. */
    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "A YAML file whose keys are these flags without their dashes.")
    @Nullable
    Path config;

    @Option(
            names = "-v",
            paramLabel = "N",
            description = "Verbosity: 4 adds events and retries, 6 everything. Default: ${DEFAULT-VALUE}.")
    int verbosity = 2;

    @Option(names = "--log-format", paramLabel = "FORM", description = "text or json. Default: text.")
    Logs.Format format = Logs.Format.TEXT;

    @Override
    public void validate(Mistakes mistakes) {
        mistakes.require(verbosity >= 0, "-v", "must not be negative");
    }
}
