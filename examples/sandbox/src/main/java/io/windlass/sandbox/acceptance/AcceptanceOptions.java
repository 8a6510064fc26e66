package io.windlass.sandbox.acceptance;

import static com.google.common.base.Preconditions.checkArgument;

import io.windlass.json.Json;
import io.windlass.time.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** What the suite is told about a cluster. */
public final class AcceptanceOptions {
    @Option(
            names = "--guest-image",
            required = true,
            paramLabel = "IMAGE",
            description = "A container disk that boots in 256Mi, and that the cluster can pull.")
    String guestImage = "";

    @Option(
            names = "--disk-url",
            paramLabel = "URL",
            description =
                    "A bootable disk image that fits in 1Gi, and that the cluster can fetch. The steps that use CDI need it.")
    String diskUrl = "";

    @Option(names = "--storage-class", paramLabel = "NAME", description = "For the disks. Default: the cluster's.")
    String storageClass = "";

    @Option(
            names = "--snapshot-class",
            paramLabel = "NAME",
            description = "A storage class whose volumes can be snapshotted. The smart-clone step needs it.")
    String snapshotClass = "";

    @Option(
            names = "--upload-proxy",
            paramLabel = "URL",
            description = "Where CDI's upload proxy is. Default: what the CDIConfig says.")
    String uploadProxy = "";

    @Option(names = "--insecure-upload", description = "Do not check the upload proxy's certificate.")
    boolean insecureUpload;

    @Option(names = "--cdi-namespace", paramLabel = "NAME", description = "Where CDI is installed. Default: cdi.")
    String cdiNamespace = "cdi";

    @Option(
            names = "--disruptive",
            description = "Allow the steps that reach outside the suite's namespace: drain cordons a node for a moment,"
                    + " and repair deletes KubeVirt's metrics service.")
    boolean disruptive;

    @Option(
            names = "--steps",
            split = ",",
            paramLabel = "STEP",
            converter = StepName.class,
            description = "Run only these: ${COMPLETION-CANDIDATES}. Default: all that the options allow.")
    List<Step> steps = new ArrayList<>();

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            converter = Length.class,
            description = "How long to wait for any one thing. Default: 5m.")
    Duration timeout = Duration.ofMinutes(5);

    /** Reads the options as the command line would. */
    public static AcceptanceOptions of(String... arguments) {
        return CommandLine.populateCommand(new AcceptanceOptions(), arguments);
    }

    static final class StepName implements CommandLine.ITypeConverter<Step> {
        @Override
        public Step convert(String name) {
            return Arrays.stream(Step.values())
                    .filter(step -> step.toString().equals(name))
                    .findFirst()
                    .orElseThrow(() -> new CommandLine.TypeConversionException(
                            Json.of(name) + " is not among " + Arrays.toString(Step.values())));
        }
    }

    /** Reads a positive duration, such as {@code 1m30s}. */
    public static final class Length implements CommandLine.ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            try {
                Duration length = Durations.parse(text);
                checkArgument(length.toMillis() > 0, "it must be positive");
                return length;
            } catch (IllegalArgumentException e) {
                throw new CommandLine.TypeConversionException(String.valueOf(e.getMessage()));
            }
        }
    }
}
