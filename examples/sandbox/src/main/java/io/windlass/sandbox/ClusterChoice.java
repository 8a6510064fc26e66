package io.windlass.sandbox;

import io.windlass.connect.Connection;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** Names a cluster. There is no default, since these commands write to it. */
final class ClusterChoice {
    @Option(names = "--kubeconfig", required = true, paramLabel = "FILE", description = "The cluster's kubeconfig.")
    private Path kubeconfig = Path.of("");

    @Option(names = "--context", paramLabel = "NAME", description = "Its context. Default: the current one.")
    private String context = "";

    Connection connection() {
        return Connection.finder().kubeconfig(kubeconfig).context(context).find();
    }
}
