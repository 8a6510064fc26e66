package io.windlass.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.client.Client;
import io.windlass.resource.Kinds;
import io.windlass.testkit.fake.FakeCluster;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.BeforeEach;

class FakeServerContractTest implements WriteContract, PatchContract, DeletionContract, ReadContract {
    private final FakeCluster cluster = new FakeCluster();

    @BeforeEach
    void install() {
        cluster.client().create(Kinds.CUSTOM_RESOURCE_DEFINITION.raw(), Server.definition("Gadget", "gadgets"));
        cluster.load("{apiVersion: v1, kind: Namespace, metadata: {name: " + namespace() + "}}");
    }

    @Override
    public Client client() {
        return cluster.client();
    }

    @Override
    public String namespace() {
        return "contract";
    }

    @Override
    public void eventually(BooleanSupplier condition) {
        assertThat(cluster.scheduler().advanceUntil(Duration.ofMinutes(1), condition))
                .isTrue();
    }

    @Override
    public void compact() {
        cluster.expireWatches();
    }
}
