package io.windlass.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.windlass.testkit.controlplane.ControlPlaneExtension;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class OutageIT {
    @RegisterExtension
    static final ControlPlaneExtension cluster = ControlPlaneExtension.dedicated();

    @Test
    void aDaemonReportsAnOutageAndWorksOnAfterIt(@TempDir Path folder) {
        try (Replica daemon = Replica.start(folder, cluster.plane().admin(), cluster.namespace())) {
            daemon.awaitLog("maps starts");
            cluster.plane().stopApiServer();
            await().atMost(Replica.PATIENCE).until(() -> daemon.get("/healthz").statusCode() == 500);
            assertThat(daemon.get("/healthz").body()).contains("\"connectivity\":\"failed\"");

            cluster.plane().startApiServer();
            cluster.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: later}, data: {stampMe: x}}");

            await().atMost(Replica.PATIENCE)
                    .until(() -> cluster.client()
                            .get(SampleDaemon.MAPS, cluster.key("later"))
                            .orElseThrow()
                            .object("data")
                            .has("stamp"));
            await().atMost(Replica.PATIENCE).until(() -> daemon.get("/healthz").statusCode() == 200);
        }
    }
}
