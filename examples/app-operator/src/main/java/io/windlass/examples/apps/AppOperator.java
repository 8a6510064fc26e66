package io.windlass.examples.apps;

import com.google.common.net.InternetDomainName;
import io.windlass.daemon.Daemon;
import io.windlass.daemon.Mistakes;
import io.windlass.daemon.Validated;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The program. The daemon brings leader election, probes, {@code /metrics}, the shared flags and a clean stop. */
public final class AppOperator implements Validated {
    @Option(
            names = "--hosts-folder",
            required = true,
            paramLabel = "FOLDER",
            description = "Where the DNS server reads its hosts files. Every replica needs the same one.")
    private Path folder = Path.of("");

    @Option(
            names = "--domain",
            paramLabel = "NAME",
            description = "An App is published as NAME.NAMESPACE under this domain. Default: ${DEFAULT-VALUE}.")
    private String domain = "apps.internal";

    private AppOperator() {}

    public static void main(String[] args) {
        var options = new AppOperator();
        System.exit(Daemon.named("app-operator", "Runs Apps, and publishes their names.")
                .options("DNS", options)
                .flagDefault("--own-namespace", "app-operator")
                .controller(
                        "app",
                        (host, workers) -> AppController.register(
                                host.manager(), new HostsFolder(options.folder, options.domain), workers))
                .run(args));
    }

    @Override
    public void validate(Mistakes mistakes) {
        mistakes.require(Files.isDirectory(folder), "--hosts-folder", folder + " is not a folder");
        mistakes.require(InternetDomainName.isValid(domain), "--domain", "must be a name such as apps.example.com");
    }
}
