package io.windlass.testkit.gallery;

import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;
import io.windlass.testkit.fake.FakeCluster;
import io.windlass.testkit.simulation.Scenario;
import java.util.function.BiConsumer;

/** The controller clears away failed pods. By the time that its request arrives, the name may be a healthy pod's. */
final class DeleteByName implements Exhibit {
    @Override
    public void buggy(Manager manager) {
        declare(manager, (pod, context) -> context.client().delete(Task.PODS, context.key()));
    }

    @Override
    public void mended(Manager manager) {
        declare(manager, (pod, context) -> context.delete(Task.PODS, pod));
    }

    private static void declare(Manager manager, BiConsumer<JsonObject, Context<JsonObject>> delete) {
        manager.controller(Task.PODS).reconcile((pod, context) -> {
            if (Task.phaseOf(pod).equals("Failed")) {
                delete.accept(pod, context);
            }
            return Result.done();
        });
    }

    @Override
    public void describe(Scenario scenario) {
        FakeCluster cluster = scenario.cluster();
        JsonObject pod = Task.object(Metadata.named("web"));
        scenario.step("start the pod", () -> cluster.put(Task.PODS, pod))
                .step(
                        "the pod fails",
                        () -> cluster.put(Task.PODS, pod.edit("status", status -> status.with("phase", "Failed"))))
                .step("replace the pod", () -> {
                    cluster.client().delete(Task.PODS, Task.key("web"));
                    cluster.put(Task.PODS, pod);
                })
                .everyWrite(
                        "only failed pods are deleted",
                        write -> Task.phaseOf(write.before().orElseThrow()).equals("Failed"));
    }
}
