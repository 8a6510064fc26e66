package io.windlass.examples.website;

import static io.windlass.examples.website.WebsiteController.WEBSITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.fake.FakeCluster;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The whole controller, on a fake cluster. */
class WebsiteClusterTest {
    private static final ObjectKey BLOG = ObjectKey.of("default", "blog");

    private final FakeCluster cluster = new FakeCluster();

    @BeforeEach
    void start() {
        cluster.load(Path.of("website-crd.yaml"));
        cluster.load(Path.of("website.yaml"));
        cluster.start(WebsiteController::register);
        cluster.runUntilQuiet();
    }

    @Test
    void aDeploymentThatIsScaledByHandIsPutBack() {
        cluster.client().scale(Kinds.DEPLOYMENT, BLOG, 5);
        cluster.runUntilQuiet();
        assertThat(cluster.get(Kinds.DEPLOYMENT, BLOG).getSpec().getReplicas()).isEqualTo(2);
    }

    @Test
    void theDeploymentGoesWithItsWebsite() {
        assertThat(cluster.list(Kinds.DEPLOYMENT)).hasSize(1);
        cluster.client().delete(WEBSITE, BLOG);
        cluster.runUntilQuiet();
        assertThat(cluster.list(Kinds.DEPLOYMENT)).isEmpty();
    }
}
