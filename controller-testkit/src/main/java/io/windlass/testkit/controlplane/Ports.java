package io.windlass.testkit.controlplane;

import io.windlass.stability.Internal;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Finds loopback ports for programs that cannot choose their own. */
@Internal
public final class Ports {
    // Below the range that outgoing connections take theirs from, so that a stopped server gets its port back.
    private static final int FIRST = 10_000;
    private static final int END = 32_000;
    private static final int ATTEMPTS = 200;

    private Ports() {}

    /** Returns a port that is free now. */
    public static int free() {
        for (int attempt = 1; ; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST, END);
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException e) {
                if (attempt == ATTEMPTS) {
                    throw new ControlPlaneException("found no free port on loopback: " + e.getMessage(), e);
                }
            }
        }
    }
}
