package io.windlass.sandbox;

import io.windlass.client.Client;
import io.windlass.sandbox.acceptance.Acceptance;
import io.windlass.sandbox.acceptance.AcceptanceOptions;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "accept",
        sortOptions = false,
        description = "Checks that a cluster's KubeVirt and CDI work. It uses namespaces of its own and deletes them.")
final class AcceptCommand implements Callable<Integer> {
    @Mixin
    private ClusterChoice cluster = new ClusterChoice();

    @Mixin
    private AcceptanceOptions options = new AcceptanceOptions();

    @Override
    public Integer call() {
        Terminal terminal = new Terminal();
        try (Client client = cluster.connection()
                        .withUserAgent("windlass-acceptance")
                        .client();
                Acceptance acceptance = new Acceptance(client, options, terminal)) {
            terminal.closeOnSignal(acceptance::close);
            return acceptance.run() ? 0 : 1;
        }
    }
}
