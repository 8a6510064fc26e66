package io.windlass.sandbox;

import io.windlass.daemon.DaemonException;
import io.windlass.sandbox.standin.StandIn;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "stand-in",
        sortOptions = false,
        description = "Runs only the stand-in for nodes, virt-api, virt-handler, CDI's helpers and storage, against a"
                + " control plane on this machine that has a scheduler and no real node.")
final class StandInCommand implements Callable<Integer> {
    private static final int MAX_NODES = 5_000;

    @Mixin
    private ClusterChoice cluster = new ClusterChoice();

    @Option(names = "--nodes", paramLabel = "N", description = "How many nodes to play. Default: 3.")
    private int nodes = 3;

    @Override
    public Integer call() {
        if (nodes < 1 || nodes > MAX_NODES) {
            throw new DaemonException("--nodes must be from 1 to " + MAX_NODES + ", not " + nodes);
        }
        Terminal terminal = new Terminal();
        try (StandIn standIn = StandIn.start(cluster.connection(), nodes)) {
            terminal.closeOnSignal(standIn::close);
            standIn.registerAsVirtApi();
            terminal.accept("STAND-IN ready: playing " + nodes + " nodes; no guest boots and no data moves");
            standIn.stopped().join();
            terminal.awaitExitIfSignalled();
            return 0;
        }
    }
}
