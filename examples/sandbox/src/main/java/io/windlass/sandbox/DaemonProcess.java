package io.windlass.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.sandbox.chaos.Replica;
import io.windlass.testkit.controlplane.ChildProcess;
import io.windlass.testkit.controlplane.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A daemon's jar that runs with its probes on a loopback port. */
record DaemonProcess(String name, ChildProcess process, int port) implements Replica, AutoCloseable {
    static final Duration LIMIT = Duration.ofMinutes(3);

    /** The API server shares the VM with a build, and a stall of ten seconds must not depose the only replica. */
    private static final List<String> PATIENT_ELECTION =
            List.of("--leader-elect-lease-duration=2m", "--leader-elect-renew-deadline=100s");

    /** Starts it and returns at once. Its log is a new file beside the kubeconfig. */
    static DaemonProcess start(
            Project project, String name, Path kubeconfig, Map<String, String> environment, List<String> flags) {
        int port = Ports.free();
        List<String> arguments = new ArrayList<>(List.of(
                "--kubeconfig", kubeconfig.toString(), "--listen", "127.0.0.1", "--port", Integer.toString(port)));
        arguments.addAll(flags);
        if (flags.stream().noneMatch(flag -> flag.startsWith("--leader-elect"))) {
            arguments.addAll(PATIENT_ELECTION);
        }
        ProcessBuilder command = project.command(name, arguments);
        command.environment().putAll(environment);
        return new DaemonProcess(
                name, ChildProcess.start(command, kubeconfig.resolveSibling(name + "-" + port + ".log")), port);
    }

    @CanIgnoreReturnValue
    DaemonProcess awaitReady() {
        process.awaitReady(LIMIT, () -> probe("/readyz").isPresent());
        return this;
    }

    @Override
    public Optional<String> probe(String path) {
        try {
            HttpURLConnection connection = (HttpURLConnection)
                    URI.create("http://127.0.0.1:" + port + path).toURL().openConnection(Proxy.NO_PROXY);
            connection.setReadTimeout(10_000);
            try (InputStream body = connection.getInputStream()) {
                return Optional.of(new String(body.readAllBytes(), UTF_8));
            }
        } catch (IOException notOk) {
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        process.close();
    }
}
