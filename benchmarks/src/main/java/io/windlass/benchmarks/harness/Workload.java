package io.windlass.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.hash.Hashing;
import io.windlass.client.Client;
import io.windlass.client.Patch;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kinds;
import io.windlass.resource.Names;
import io.windlass.resource.ObjectKey;
import java.time.Instant;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * One pod of a cluster that runs many applications. Of every twenty pods, eight are of one application, four of a
 * second, two each of two more, and four stand alone. Applications differ in their images, variables and containers.
 * What admission, the kubelet and the container runtime make up is different for every pod.
 */
public final class Workload {
    private static final ImmutableList<Integer> APP_OF_POD =
            ImmutableList.of(0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7);
    private static final int APPS_IN_A_ROUND = 8;
    private static final int PODS_ON_A_NODE = 50;
    private static final Instant FIRST_START = Instant.parse("2026-01-01T00:00:00Z");

    private static final String POD = """
            {"metadata": {"namespace": "%1$s", "name": "app-%2$d-%4$s-%3$s", "generateName": "app-%2$d-%4$s-",
              "labels": {"app.kubernetes.io/name": "app-%2$d", "app.kubernetes.io/version": "1.%2$d", "pod-template-hash": "%4$s"},
              "annotations": {"prometheus.io/scrape": "true", "checksum/config": "%5$s"},
              "ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "app-%2$d-%4$s", "uid": "%6$s",
                                   "controller": true, "blockOwnerDeletion": true}]},
             "spec": {"nodeName": "elsewhere-%7$d", "containers": [%8$s],
              "volumes": [{"name": "config", "configMap": {"name": "app-%2$d"}},
                {"name": "kube-api-access-%3$s", "projected": {"sources": [
                  {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
                  {"downwardAPI": {"items": [{"path": "namespace", "fieldRef": {"fieldPath": "metadata.namespace"}}]}}]}}]}}""";

    private static final String CONTAINER = """
            {"name": "%1$s", "image": "%2$s", "args": ["--port=%3$d", "--name=%1$s"],
             "ports": [{"containerPort": %3$d}], "env": [%4$s],
             "resources": {"requests": {"cpu": "%5$dm", "memory": "%6$dMi"}, "limits": {"memory": "%6$dMi"}},
             "readinessProbe": {"httpGet": {"path": "/ready", "port": %3$d}},
             "volumeMounts": [{"name": "config", "mountPath": "/etc/%1$s"},
               {"name": "kube-api-access-%7$s", "readOnly": true, "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount"}]}""";

    private static final String STATUS = """
            {"status": {"phase": "Running", "startTime": "%1$s", "hostIP": "%2$s", "hostIPs": [{"ip": "%2$s"}],
              "podIP": "%3$s", "podIPs": [{"ip": "%3$s"}], "conditions": [%4$s], "containerStatuses": [%5$s]}}""";

    private static final String CONTAINER_STATUS = """
            {"name": "%1$s", "image": "%2$s", "imageID": "%2$s@sha256:%3$s", "containerID": "containerd://%4$s",
             "ready": true, "started": true, "restartCount": 0, "state": {"running": {"startedAt": "%5$s"}},
             "volumeMounts": [{"name": "config", "mountPath": "/etc/%1$s"},
               {"name": "kube-api-access-%6$s", "readOnly": true, "recursiveReadOnly": "Disabled",
                "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount"}]}""";

    private static final ImmutableList<String> CONDITIONS =
            ImmutableList.of("PodScheduled", "Initialized", "PodReadyToStartContainers", "ContainersReady", "Ready");

    private final String namespace;
    private final int number;
    private final int app;
    private final String suffix;

    /** Describes the pod of this number. */
    public Workload(String namespace, int number) {
        this.namespace = namespace;
        this.number = number;
        this.app = number / APP_OF_POD.size() * APPS_IN_A_ROUND + APP_OF_POD.get(number % APP_OF_POD.size());
        this.suffix = Names.hash("pod" + number).substring(0, 5);
    }

    /** Returns the pod with no owner and no node, so that Kubernetes' own controllers leave it alone. */
    public JsonObject unscheduled() {
        return pod().edit("metadata", metadata -> metadata.without("ownerReferences"))
                .edit("spec", spec -> spec.without("nodeName").with("schedulerName", "nobody"));
    }

    private JsonObject pod() {
        return JsonObject.parse(POD.formatted(
                namespace,
                app,
                suffix,
                Names.hash("app" + app),
                digest("config" + app),
                UUID.nameUUIDFromBytes(("app" + app).getBytes(UTF_8)),
                node(),
                eachContainer(this::container)));
    }

    /** Creates the pod, and reports it as running under the kubelet's field manager. */
    public void run(Client client) {
        ObjectKey key = ObjectKey.of(client.named("kube-controller-manager").create(Kinds.POD.raw(), pod()));
        String conditions = IntStream.range(0, CONDITIONS.size())
                .mapToObj(step -> "{\"type\": \"%s\", \"status\": \"True\", \"lastTransitionTime\": \"%s\"}"
                        .formatted(CONDITIONS.get(step), time(step)))
                .collect(joining(","));
        JsonObject status = JsonObject.parse(STATUS.formatted(
                time(0), address(10, node()), address(11, number), conditions, eachContainer(this::containerStatus)));
        client.named("kubelet").patch(Kinds.POD.raw(), key, Patch.merge(status).onStatus());
    }

    /** One application in three has a sidecar, and one in nine has two. */
    private String eachContainer(IntFunction<String> describe) {
        int count = 1 + (app % 3 == 0 ? 1 : 0) + (app % 9 == 0 ? 1 : 0);
        return IntStream.range(0, count).mapToObj(describe).collect(joining(","));
    }

    private String container(int index) {
        String variables = IntStream.range(0, 2 + (app + index) % 9)
                .mapToObj(
                        i -> "{\"name\": \"SETTING_%d\", \"value\": \"%s\"}".formatted(i, Names.hash(image(index) + i)))
                .collect(joining(","));
        return CONTAINER.formatted(
                name(index),
                image(index),
                8000 + app % 90 + 100 * index,
                variables,
                50 + 10 * (app % 20),
                64 << (app % 4),
                suffix);
    }

    private String containerStatus(int index) {
        return CONTAINER_STATUS.formatted(
                name(index), image(index), digest(image(index)), digest(number + "/" + index), time(3 + index), suffix);
    }

    private String name(int index) {
        return index == 0 ? "app-" + app : "sidecar-" + index;
    }

    private String image(int index) {
        return "images.example.test/" + name(index) + ":1." + app;
    }

    private int node() {
        return number * 31 % (number / PODS_ON_A_NODE + 1);
    }

    private Instant time(int step) {
        return FIRST_START.plusSeconds(97L * number + 2L * step);
    }

    private static String address(int network, int host) {
        return "10." + (network + (host >> 16)) + "." + (host >> 8 & 255) + "." + (host & 255);
    }

    private static String digest(String text) {
        return Hashing.sha256().hashString(text, UTF_8).toString();
    }
}
