package io.windlass.virt;

import static io.windlass.virt.rig.Guests.yaml;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.testkit.controlplane.Account;
import io.windlass.testkit.controlplane.ControlPlaneExtension;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

/** With upstream's definitions, and exactly the rights that upstream's operator grants. */
@Tag("upstream")
class WorkloadsBesideUpstreamIT extends WorkloadsOnARealServer {
    @RegisterExtension
    static final ControlPlaneExtension CLUSTER = ControlPlaneExtension.dedicated();

    private static Account account;

    @BeforeAll
    static void install() throws IOException {
        Path data = Path.of(System.getProperty("upstream.data"));
        for (String file : List.of("kubevirt-crds.json.gz", "cdi-crds.json.gz")) {
            try (InputStream in = new GZIPInputStream(Files.newInputStream(data.resolve(file)))) {
                CLUSTER.plane()
                        .installCrds(JsonObject.parse(new String(in.readAllBytes(), UTF_8))
                                .array("items")
                                .objects());
            }
        }
        CLUSTER.client().create(Kinds.NAMESPACE.raw(), yaml("metadata: {name: kubevirt}"));
        CLUSTER.plane()
                .apply(
                        "kubevirt",
                        Yaml.objects(Files.readString(data.resolve("recordings/kubevirt-install/rbac.yaml"))).stream()
                                .filter(object -> Metadata.of(object).name().equals("kubevirt-controller"))
                                .map(object -> object.with(
                                        "metadata",
                                        Metadata.named("kubevirt-controller").json()))
                                .toList());
        account = CLUSTER.plane().serviceAccount("kubevirt", "kubevirt-controller");
    }

    @Override
    ControlPlaneExtension cluster() {
        return CLUSTER;
    }

    @Override
    Account account() {
        return account;
    }
}
