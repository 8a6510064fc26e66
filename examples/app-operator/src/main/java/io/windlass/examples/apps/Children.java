package io.windlass.examples.apps;

import io.kubernetes.client.custom.IntOrString;
import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1ConfigMapEnvSource;
import io.kubernetes.client.openapi.models.V1Container;
import io.kubernetes.client.openapi.models.V1ContainerPort;
import io.kubernetes.client.openapi.models.V1Deployment;
import io.kubernetes.client.openapi.models.V1DeploymentSpec;
import io.kubernetes.client.openapi.models.V1EnvFromSource;
import io.kubernetes.client.openapi.models.V1LabelSelector;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1PodDisruptionBudget;
import io.kubernetes.client.openapi.models.V1PodDisruptionBudgetSpec;
import io.kubernetes.client.openapi.models.V1PodSpec;
import io.kubernetes.client.openapi.models.V1PodTemplateSpec;
import io.kubernetes.client.openapi.models.V1SecretEnvSource;
import io.kubernetes.client.openapi.models.V1Service;
import io.kubernetes.client.openapi.models.V1ServicePort;
import io.kubernetes.client.openapi.models.V1ServiceSpec;
import io.windlass.json.Codec;
import io.windlass.resource.Names;
import java.util.Map;

/** What should exist for one App. Each child has the App's name; the context adds the namespace and the owner. */
record Children(App app) {
    /** On every child, so that the caches can leave out the rest of the cluster. */
    static final Map<String, String> MANAGED = Map.of("app.kubernetes.io/managed-by", "app-operator");

    /** On the pod template. Pods read their environment once, so a new value must replace them. */
    static final String REVISION = "example.com/revision";

    V1ConfigMap configMap() {
        return new V1ConfigMap().metadata(metadata()).data(app.spec().env());
    }

    V1Deployment deployment(Secret secret) {
        var container = new V1Container()
                .name("app")
                .image(app.spec().image())
                .addPortsItem(new V1ContainerPort().containerPort(app.spec().port()))
                .addEnvFromItem(new V1EnvFromSource()
                        .configMapRef(
                                new V1ConfigMapEnvSource().name(app.metadata().name())))
                .addEnvFromItem(new V1EnvFromSource()
                        .secretRef(new V1SecretEnvSource().name(app.spec().secretName())));
        var template = new V1PodTemplateSpec()
                .metadata(new V1ObjectMeta().labels(podLabels()).annotations(Map.of(REVISION, revision(secret))))
                .spec(new V1PodSpec().addContainersItem(container));
        var spec = new V1DeploymentSpec()
                .replicas(app.spec().replicas())
                .selector(new V1LabelSelector().matchLabels(podLabels()))
                .template(template);
        return new V1Deployment().metadata(metadata()).spec(spec);
    }

    V1Service service() {
        var port = new V1ServicePort()
                .port(80)
                .targetPort(new IntOrString(app.spec().port()));
        var spec =
                new V1ServiceSpec().type("LoadBalancer").selector(podLabels()).addPortsItem(port);
        return new V1Service().metadata(metadata()).spec(spec);
    }

    V1PodDisruptionBudget budget() {
        var spec = new V1PodDisruptionBudgetSpec()
                .maxUnavailable(new IntOrString(1))
                .selector(new V1LabelSelector().matchLabels(podLabels()));
        return new V1PodDisruptionBudget().metadata(metadata()).spec(spec);
    }

    /** The Secret's UID is the salt, so that those who may read only the Deployment cannot test guesses against it. */
    String revision(Secret secret) {
        return Names.hash(
                secret.metadata().uid(),
                Codec.encode(secret.data()).toString(),
                Codec.encode(app.spec().env()).toString());
    }

    private V1ObjectMeta metadata() {
        return new V1ObjectMeta().name(app.metadata().name()).labels(MANAGED);
    }

    /** By UID, so that the pods of an earlier App of this name get no traffic. */
    private Map<String, String> podLabels() {
        return Map.of("example.com/app", app.metadata().uid());
    }
}
