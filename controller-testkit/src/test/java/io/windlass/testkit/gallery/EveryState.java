package io.windlass.testkit.gallery;

import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;
import io.windlass.testkit.fake.FakeCluster;
import io.windlass.testkit.simulation.Scenario;
import java.time.Duration;
import java.util.function.BiFunction;

/** The controller moves on one phase at a time, so it is stuck if it never sees its pod running. */
final class EveryState implements Exhibit {
    private static final Duration WORK = Duration.ofSeconds(4);

    @Override
    public void buggy(Manager manager) {
        declare(manager, (task, pod) -> switch (task + ">" + pod) {
            case ">Running", "Running>Succeeded" -> pod;
            default -> task;
        });
    }

    @Override
    public void mended(Manager manager) {
        declare(manager, (task, pod) -> pod.equals("Pending") ? task : pod);
    }

    private static void declare(Manager manager, BiFunction<String, String, String> nextPhase) {
        manager.controller(Task.KIND).owns(Task.PODS).reconcile((task, context) -> {
            JsonObject pod = context.create(Task.PODS, Task.object(Metadata.named(context.childName("worker"))));
            String phase = nextPhase.apply(task.phase(), Task.phaseOf(pod));
            if (!phase.equals(task.phase())) {
                context.setStatus(new Task.Status(phase));
            }
            return Result.done();
        });
    }

    private static void kubelet(Manager manager) {
        manager.controller(Task.PODS).reconcile((pod, context) -> {
            Duration left = Duration.between(
                    context.now(), Metadata.of(pod).creationTimestamp().plus(WORK));
            boolean finished = left.compareTo(Duration.ZERO) <= 0;
            context.setStatus(new Task.Status(finished ? "Succeeded" : "Running"));
            return finished ? Result.done() : Result.after(left);
        });
    }

    @Override
    public void describe(Scenario scenario) {
        FakeCluster cluster = scenario.cluster();
        scenario.environment(EveryState::kubelet)
                .step("create the task", () -> cluster.client().create(Task.KIND, Task.named("a")))
                .eventually(
                        "the task succeeds",
                        () -> cluster.get(Task.KIND, Task.key("a")).phase().equals("Succeeded"));
    }
}
