package io.windlass.examples.website;

import static java.util.Objects.requireNonNullElse;

import io.kubernetes.client.openapi.models.V1Container;
import io.kubernetes.client.openapi.models.V1Deployment;
import io.kubernetes.client.openapi.models.V1DeploymentSpec;
import io.kubernetes.client.openapi.models.V1LabelSelector;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1PodSpec;
import io.kubernetes.client.openapi.models.V1PodTemplateSpec;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import java.util.Map;

/** Keeps a Deployment for each Website, and reports how many of its pods are ready. */
public interface WebsiteController {
    record Website(Metadata metadata, Spec spec) {}

    record Spec(String image, int replicas) {}

    record Status(int readyReplicas) {}

    Kind<Website> WEBSITE = Kind.of("example.com/v1", "Website", "websites", Website.class);

    static void main(String[] args) {
        try (var manager = Manager.connect()) {
            register(manager);
            manager.run();
        }
    }

    static void register(Manager manager) {
        manager.controller(WEBSITE).owns(Kinds.DEPLOYMENT).reconcile((site, context) -> {
            var status = context.apply(Kinds.DEPLOYMENT, deploymentFor(site)).getStatus();
            context.setStatus(new Status(status == null ? 0 : requireNonNullElse(status.getReadyReplicas(), 0)));
            return Result.done();
        });
    }

    private static V1Deployment deploymentFor(Website site) {
        var labels = Map.of("example.com/website", site.metadata().uid());
        var web = new V1Container().name("web").image(site.spec().image());
        var pod = new V1PodTemplateSpec().spec(new V1PodSpec().addContainersItem(web));
        var spec = new V1DeploymentSpec().replicas(site.spec().replicas());
        spec.selector(new V1LabelSelector().matchLabels(labels));
        spec.template(pod.metadata(new V1ObjectMeta().labels(labels)));
        var metadata = new V1ObjectMeta().name(site.metadata().name());
        return new V1Deployment().metadata(metadata).spec(spec);
    }
}
