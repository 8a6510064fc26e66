package io.windlass.sandbox.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import java.time.Instant;

/** The status that a kubelet reports for a pod whose containers do this or that. */
record PodStatus(Pod pod, Run run, Instant now) {
    JsonObject build(String address) {
        JsonObject old = pod.status();
        boolean completed = run instanceof Run.Completed;
        boolean running = run instanceof Run.Running;
        // A kubelet reports the containers' exit first, and the phase only once it has torn the pod down.
        boolean tornDown =
                completed && (pod.exit().isPresent() || pod.metadata().isDeleting());
        String phase = tornDown ? "Succeeded" : run instanceof Run.Creating ? "Pending" : "Running";
        boolean gatesOpen = pod.spec().array("readinessGates").objects().stream()
                .allMatch(gate -> Trees.holds(old, gate.string("conditionType")));
        String whyNot = running ? "" : completed ? "PodCompleted" : "ContainersNotReady";

        JsonObject status = old.with("phase", phase).with("startTime", startTime());
        status = Trees.withCondition(status, "Initialized", true, "", now);
        status = Trees.withCondition(status, "ContainersReady", running, whyNot, now);
        status = Trees.withCondition(
                status, "Ready", running && gatesOpen, running && !gatesOpen ? "ReadinessGatesNotReady" : whyNot, now);
        status = status.with("containerStatuses", Trees.mapEntries(pod.spec().array("containers"), this::main));
        if (pod.spec().has("initContainers")) {
            status = status.with(
                    "initContainerStatuses", Trees.mapEntries(pod.spec().array("initContainers"), this::init));
        }
        return address.isEmpty()
                ? status
                : status.with("podIP", address).with("podIPs", JsonArray.of(Trees.strings("ip", address)));
    }

    /** Until the containers start it moves with the clock, so that it tells how long they have run. */
    private String startTime() {
        boolean starts = !pod.status().has("startTime") || (!pod.isRunning() && !(run instanceof Run.Creating));
        return starts ? Trees.time(now) : pod.status().string("startTime");
    }

    private JsonObject main(JsonObject container) {
        return describe(container, run);
    }

    private JsonObject init(JsonObject container) {
        boolean isSidecar = container.string("restartPolicy").equals("Always");
        boolean follows = isSidecar || run instanceof Run.Creating;
        return describe(container, follows ? run : new Run.Completed(""))
                .with("ready", follows ? run instanceof Run.Running : true);
    }

    private JsonObject describe(JsonObject container, Run state) {
        String image = container.string("image");
        JsonObject status = Trees.strings("name", container.string("name"), "image", image, "imageID", digest(image))
                .with("ready", state instanceof Run.Running)
                .with("started", state instanceof Run.Running)
                .with("restartCount", state instanceof Run.Crashing ? 1 : 0)
                .with("lastState", JsonObject.EMPTY);
        if (state instanceof Run.Crashing crash) {
            return status.edit("state", it -> it.with("waiting", Trees.strings("reason", "CrashLoopBackOff")))
                    .edit("lastState", it -> it.with("terminated", terminated(1, "Error", crash.message())));
        }
        if (state instanceof Run.Completed done) {
            return status.edit("state", it -> it.with("terminated", terminated(0, "Completed", done.message())));
        }
        return status.edit(
                "state",
                it -> state instanceof Run.Running
                        ? it.with("running", Trees.strings("startedAt", startTime()))
                        : it.with("waiting", Trees.strings("reason", "ContainerCreating")));
    }

    private JsonObject terminated(int exitCode, String reason, String message) {
        JsonObject state = Trees.strings("reason", reason, "startedAt", startTime(), "finishedAt", startTime())
                .with("exitCode", exitCode);
        return message.isEmpty() ? state : state.with("message", message);
    }

    private static String digest(String image) {
        return image.contains("@")
                ? image
                : image.replaceFirst(":[^/]*$", "") + "@sha256:"
                        + Hashing.sha256().hashString(image, UTF_8);
    }
}
