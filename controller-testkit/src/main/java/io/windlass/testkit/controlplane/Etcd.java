package io.windlass.testkit.controlplane;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.json.JsonObject;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;

/** One etcd member, spoken to through its JSON gateway. */
final class Etcd implements AutoCloseable {
    private static final JsonObject ANY_KEY = JsonObject.EMPTY.with("key", "AA==");

    private final String url = "http://127.0.0.1:" + Ports.free();
    private final ChildProcess process;

    Etcd(Path program, Path folder) {
        String peer = "http://127.0.0.1:" + Ports.free();
        ProcessBuilder command = new ProcessBuilder(
                program.toString(),
                "--data-dir=etcd",
                "--unsafe-no-fsync",
                "--quota-backend-bytes=8000000000",
                "--listen-client-urls=" + url,
                "--advertise-client-urls=" + url,
                "--listen-peer-urls=" + peer,
                "--initial-advertise-peer-urls=" + peer,
                "--initial-cluster=default=" + peer,
                // A lone member waits out one election before it serves.
                "--heartbeat-interval=20",
                "--election-timeout=200");
        // etcd refuses to start when a variable shadows a flag.
        command.environment().keySet().removeIf(name -> name.startsWith("ETCD_"));
        this.process = ChildProcess.start(command.directory(folder.toFile()), folder.resolve("etcd.log"));
    }

    String url() {
        return url;
    }

    void awaitReady() {
        process.awaitReady(Polling.LIMIT, () -> {
            try {
                return call("range", ANY_KEY).has("header");
            } catch (IOException notYet) {
                return false;
            }
        });
    }

    void compact() {
        try {
            // A write of our own gives a revision that cannot have been compacted already.
            String revision = call("put", ANY_KEY).object("header").string("revision");
            call("compaction", JsonObject.EMPTY.with("revision", revision).with("physical", true));
        } catch (IOException e) {
            throw new ControlPlaneException("cannot compact etcd: " + e, e);
        }
    }

    @CanIgnoreReturnValue
    private JsonObject call(String operation, JsonObject request) throws IOException {
        HttpURLConnection connection = (HttpURLConnection)
                URI.create(url + "/v3/kv/" + operation).toURL().openConnection(Proxy.NO_PROXY);
        try {
            connection.setReadTimeout(30_000);
            connection.setDoOutput(true);
            connection.getOutputStream().write(request.toString().getBytes(UTF_8));
            return JsonObject.parse(new String(connection.getInputStream().readAllBytes(), UTF_8));
        } finally {
            connection.disconnect();
        }
    }

    @Override
    public void close() {
        process.close();
    }
}
