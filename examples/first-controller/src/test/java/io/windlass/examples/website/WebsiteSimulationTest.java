package io.windlass.examples.website;

import static io.windlass.examples.website.WebsiteController.WEBSITE;

import io.kubernetes.client.openapi.models.V1DeploymentStatus;
import io.windlass.client.Client;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.examples.website.WebsiteController.Spec;
import io.windlass.examples.website.WebsiteController.Website;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.fake.FakeCluster;
import io.windlass.testkit.simulation.Simulation;
import org.junit.jupiter.api.Test;

/** The controller under faults. {@code -Dwindlass.seeds=10000} looks harder. */
class WebsiteSimulationTest {
    private static final ObjectKey BLOG = ObjectKey.of("default", "blog");
    private static final ObjectKey SHOP = ObjectKey.of("default", "shop");

    @Test
    void eachWebsiteEndsWithItsOwnDeploymentAndATrueStatus() {
        Simulation.of(scenario -> {
                    FakeCluster cluster = scenario.cluster().register(WEBSITE);
                    Client client = scenario.client();
                    scenario.controllers(WebsiteController::register)
                            .environment(WebsiteSimulationTest::makePodsReady)
                            .step("create the blog", () -> client.create(WEBSITE, website(BLOG)))
                            .step("create the shop", () -> client.create(WEBSITE, website(SHOP)))
                            .step(
                                    "scale the blog",
                                    () -> client.update(
                                            WEBSITE, BLOG, blog -> new Website(blog.metadata(), new Spec("nginx", 3))))
                            .step("delete the blog's deployment", () -> client.delete(Kinds.DEPLOYMENT, BLOG))
                            .step("delete the shop", () -> client.delete(WEBSITE, SHOP))
                            .eventually(
                                    "one deployment is left",
                                    () -> cluster.list(Kinds.DEPLOYMENT).size() == 1)
                            .eventually(
                                    "the blog has three ready pods",
                                    () -> cluster.get(WEBSITE.raw(), BLOG)
                                                    .object("status")
                                                    .number("readyReplicas", 0)
                                            == 3);
                })
                .run();
    }

    private static Website website(ObjectKey key) {
        return new Website(Metadata.named(key.namespace(), key.name()), new Spec("nginx", 2));
    }

    /** Stands in for Kubernetes' deployment controller and the kubelets. */
    private static void makePodsReady(Manager manager) {
        manager.controller(Kinds.DEPLOYMENT).reconcile((deployment, context) -> {
            context.setStatus(
                    new V1DeploymentStatus().readyReplicas(deployment.getSpec().getReplicas()));
            return Result.done();
        });
    }
}
