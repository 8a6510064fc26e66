package io.windlass.examples.website;

import static io.windlass.examples.website.WebsiteController.WEBSITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.kubernetes.client.openapi.models.V1DeploymentStatus;
import io.windlass.controller.Result;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.fake.FakeInformers;
import io.windlass.testkit.fake.Outcome;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** One reconcile at a time, on fake informers. */
class WebsiteReconcileTest {
    private static final ObjectKey BLOG = ObjectKey.of("default", "blog");

    private final FakeInformers informers = FakeInformers.of(WebsiteController::register);

    @Test
    void aNewWebsiteGetsADeploymentAndAStatus() {
        informers.load(Path.of("website.yaml"));

        Outcome outcome = informers.reconcile(BLOG);

        assertThat(outcome.result()).isEqualTo(Result.done());
        assertThat(outcome.summary())
                .containsExactly("apply deployments default/blog", "patch websites/status default/blog");
        assertThat(informers.get(Kinds.DEPLOYMENT, BLOG).getSpec().getReplicas())
                .isEqualTo(2);
    }

    @Test
    void readyPodsAreReportedOnceTheCacheHearsOfThem() {
        informers.load(Path.of("website.yaml"));
        informers.reconcile(BLOG);
        informers
                .cluster()
                .client()
                .update(
                        Kinds.DEPLOYMENT,
                        BLOG,
                        deployment -> deployment.status(new V1DeploymentStatus().readyReplicas(2)));
        assertThat(informers.reconcile(BLOG).writes()).isEmpty();

        informers.deliver(Kinds.DEPLOYMENT);
        informers.reconcile(BLOG);

        assertThat(informers.get(WEBSITE.raw(), BLOG).object("status").number("readyReplicas", 0))
                .isEqualTo(2);
    }
}
