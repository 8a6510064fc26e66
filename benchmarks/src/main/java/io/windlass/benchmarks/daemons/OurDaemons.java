package io.windlass.benchmarks.daemons;

import io.windlass.benchmarks.harness.Java;
import io.windlass.benchmarks.report.Report;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that says which build of our daemons is measured, and the commands that start them. */
final class OurDaemons {
    private static final String PROBES = "--listen 127.0.0.1 --port \"$PORT\"";

    private static final String CDI_KEYS = """
            --ready-file "$KEYS/ready" \
            --token-public-key-file "$KEYS/token/id_rsa.pub" --token-private-key-file "$KEYS/token/id_rsa" \
            --upload-server-cert-file "$KEYS/server-signer/tls.crt" --upload-server-key-file "$KEYS/server-signer/tls.key" \
            --upload-client-cert-file "$KEYS/client-signer/tls.crt" --upload-client-key-file "$KEYS/client-signer/tls.key"\
            """;

    @Option(
            names = "--launchers",
            paramLabel = "FOLDER",
            description = "Start ours with the launchers in this folder, as an image does: the bin of an archive, or of"
                    + " what sandbox train made. Default: the checkout's jars, on this JVM.")
    private @Nullable Path launchers;

    Side virtController() {
        return side("virt-controller", PROBES);
    }

    Side cdiController() {
        return side("cdi-controller", PROBES + " " + CDI_KEYS);
    }

    Side operator(String arguments) {
        return side("virt-operator", PROBES + " --webhook-port 0 " + arguments);
    }

    private Side side(String daemon, String arguments) {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "exec \"$@\" " + arguments, "sh"));
        command.addAll(
                launchers == null
                        ? Java.withDaemonOptions(
                                "-jar",
                                Path.of(daemon, "target", daemon + ".jar").toString())
                        : List.of(launchers.resolve(daemon).toString()));
        return new Side(Report.OURS, command);
    }
}
