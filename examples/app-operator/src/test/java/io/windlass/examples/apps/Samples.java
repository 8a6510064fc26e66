package io.windlass.examples.apps;

import io.kubernetes.client.openapi.models.V1LoadBalancerIngress;
import io.kubernetes.client.openapi.models.V1LoadBalancerStatus;
import io.kubernetes.client.openapi.models.V1ServiceStatus;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.util.Map;

/** What people and the cluster's own controllers would write. */
final class Samples {
    private Samples() {}

    static App app(ObjectKey key, int replicas) {
        var spec = new App.Spec("nginx", replicas, 80, Map.of(), "keys");
        return new App(Metadata.named(key.namespace(), key.name()), spec, null);
    }

    static App scaled(App app, int replicas) {
        App.Spec old = app.spec();
        var spec = new App.Spec(old.image(), replicas, old.port(), old.env(), old.secretName());
        return new App(app.metadata(), spec, app.status());
    }

    static Secret rotated(Secret secret) {
        return new Secret(secret.metadata(), Map.of("API_KEY", "c2Vjb25k"));
    }

    static V1ServiceStatus reachableAt(String address) {
        return new V1ServiceStatus()
                .loadBalancer(new V1LoadBalancerStatus().addIngressItem(new V1LoadBalancerIngress().ip(address)));
    }

    static Rollout.Status completed(Rollout rollout) {
        int pods = rollout.spec().replicas();
        return new Rollout.Status(rollout.metadata().generation(), pods, pods, pods);
    }
}
