package io.windlass.sandbox.standin;

import static io.windlass.sandbox.standin.RawKinds.CONFIG_MAP;
import static io.windlass.sandbox.standin.RawKinds.POD;
import static io.windlass.sandbox.standin.RawKinds.PVC;
import static io.windlass.sandbox.standin.RawKinds.SECRET;
import static io.windlass.sandbox.standin.RawKinds.VMI;
import static io.windlass.sandbox.standin.RawKinds.VOLUME;

import io.windlass.client.Client;
import io.windlass.client.DeleteOptions;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.json.Codec;
import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.time.Duration;

/** Reports the pods of the stand-in's nodes as started, finished and gone. */
final class Kubelet {
    private static final String NETWORKS = "k8s.v1.cni.cncf.io/networks";
    private static final String NETWORK_STATUS = "k8s.v1.cni.cncf.io/network-status";
    private static final Duration MOUNT_RETRY = Duration.ofMillis(500);

    private final CdiHelpers helpers;

    Kubelet(CdiHelpers helpers) {
        this.helpers = helpers;
    }

    void register(Manager manager) {
        manager.controller(POD)
                .named("stand-in-kubelet")
                .reads(PVC)
                .reads(VOLUME)
                .optional(VMI)
                .watches(
                        VMI,
                        (vmi, caches) -> caches.controlledBy(POD, Metadata.of(vmi)).stream()
                                .map(ObjectKey::of)
                                .toList())
                .whenDeleting((pod, context) -> stop(new Pod(pod), context))
                .whenGone((key, context) -> {
                    helpers.ended(key);
                    return Result.done();
                })
                .reconcile((pod, context) -> run(new Pod(pod), context));
    }

    private Result run(Pod pod, Context<JsonObject> context) {
        if (!Nodes.isOurs(pod.node()) || pod.isFinished()) {
            helpers.ended(context.key());
            return Result.done();
        }
        if (pod.isRunning()) {
            Run run = pod.exit()
                    .orElseGet(() -> pod.isLauncher() ? Launcher.observe(pod, context) : helpers.observe(pod, context));
            report(pod, run, "", context);
            return run instanceof Run.Running running ? running.next() : Result.done();
        }
        Client client = context.client();
        if (pod.requiredSecrets().anyMatch(key -> client.get(SECRET, key).isEmpty())
                || pod.requiredConfigMaps()
                        .anyMatch(key -> client.get(CONFIG_MAP, key).isEmpty())) {
            report(pod, new Run.Creating(), "", context);
            return Result.after(MOUNT_RETRY);
        }
        if (pod.isLauncher()
                && pod.metadata().annotation(NETWORKS).isPresent()
                && pod.metadata().annotation(NETWORK_STATUS).isEmpty()) {
            context.update(stored -> Trees.editMetadata(stored, Kubelet::withNetworkStatus));
            return Result.retry();
        }
        report(pod, Run.forever(), helpers.serveProgress(pod).orElseGet(() -> unreachableAddress(pod)), context);
        return Result.done();
    }

    /** Plays Multus without its dynamic controller: a pod has the networks that it asked for at its start. */
    private static Metadata withNetworkStatus(Metadata pod) {
        JsonArray wanted = Codec.decode(Json.parse(pod.annotation(NETWORKS).orElseThrow()), JsonArray.class);
        JsonArray reported = Trees.mapEntries(
                wanted,
                network -> Trees.strings(
                        "name",
                        network.string("namespace") + "/" + network.string("name"),
                        "interface",
                        network.string("interface")));
        return pod.withAnnotation(NETWORK_STATUS, reported.toString());
    }

    private Result stop(Pod pod, Context<JsonObject> context) {
        if (!Nodes.isOurs(pod.node())) {
            return Result.done();
        }
        if (pod.isRunning() && pod.isLauncher()) {
            if (Launcher.holdsGuest(pod, context)) {
                return Result.waiting();
            }
            report(pod, new Run.Completed(""), "", context);
        }
        // The API server stores the zero grace period first and removes the pod second, and can die between the two.
        if (pod.metadata().json().number("deletionGracePeriodSeconds", 0) > 0
                || pod.metadata().finalizers().isEmpty()) {
            context.delete(POD, pod.json(), DeleteOptions.STANDARD.withGracePeriod(Duration.ZERO));
        }
        return Result.done();
    }

    private static void report(Pod pod, Run run, String newAddress, Context<JsonObject> context) {
        JsonObject status = new PodStatus(pod, run, context.now()).build(newAddress);
        context.update(stored -> stored.with("status", status));
    }

    /** An address for a pod that nothing dials. Loopback would not do: a service's endpoints must not be on it. */
    private static String unreachableAddress(Pod pod) {
        if (pod.metadata().label(ProgressPorts.LABEL).isPresent()) {
            return "";
        }
        int hash = pod.metadata().uid().hashCode();
        return "10.244." + (hash >>> 8 & 255) + "." + (1 + Math.floorMod(hash, 254));
    }
}
