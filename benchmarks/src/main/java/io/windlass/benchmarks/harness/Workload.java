package io.windlass.benchmarks.harness;

import io.windlass.json.JsonObject;
import io.windlass.resource.Names;

/** Pods as applications have them, to fill caches with. */
public final class Workload {
    private static final int REPLICAS_OF_AN_APP = 10;

    private static final String POD = """
            {"metadata": {"namespace": "%1$s", "name": "app-%2$d-%3$s",
              "labels": {"app": "app-%2$d", "pod-template-hash": "%4$s", "tier": "backend"},
              "annotations": {"prometheus.io/scrape": "true", "checksum/config": "%4$s%4$s"}},
             "spec": {"nodeName": "elsewhere-%5$d", "containers": [{
               "name": "app", "image": "images.example.test/app-%2$d:%4$s", "args": ["--port=8080", "--name=app-%2$d"],
               "ports": [{"name": "http", "containerPort": 8080}],
               "env": [{"name": "DATABASE", "value": "db-%2$d.example.test"}, {"name": "LEVEL", "value": "info"},
                       {"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}],
               "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "256Mi"}},
               "readinessProbe": {"httpGet": {"path": "/ready", "port": 8080}},
               "volumeMounts": [{"name": "config", "mountPath": "/etc/app"}, {"name": "token-%3$s", "mountPath": "/token"}]}],
              "volumes": [{"name": "config", "configMap": {"name": "app-%2$d"}},
                          {"name": "token-%3$s", "projected": {"sources": [{"downwardAPI": {}}]}}]}}""";

    private Workload() {}

    /** Returns one pod. Ten share a template, and each has a volume name of its own, as admission gives real ones. */
    public static JsonObject pod(String namespace, int number) {
        int app = number / REPLICAS_OF_AN_APP;
        return JsonObject.parse(
                POD.formatted(namespace, app, Names.hash("pod" + number), Names.hash("app" + app), number % 500));
    }
}
