package io.windlass.benchmarks.daemons;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of the daemons that are compared, and the command that starts it. */
record Side(String name, List<String> command) {
    /** Returns this side, and the peer if there is one. A peer is a shell command, so that it can prepare and exec. */
    List<Side> beside(@Nullable String peer) {
        return peer == null ? List.of(this) : List.of(this, new Side("Peer", List.of("sh", "-c", "exec " + peer)));
    }

    Side named(String otherName) {
        return new Side(otherName, command);
    }
}
