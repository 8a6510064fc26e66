package io.windlass.testkit.gallery;

import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.resource.Metadata;
import io.windlass.testkit.simulation.Scenario;
import java.util.function.Function;

/** When the outcome of a creation is unknown, the next attempt picks another name, and both land. */
final class RandomChildName implements Exhibit {
    @Override
    public void buggy(Manager manager) {
        declare(manager, context -> "worker-" + (int) (manager.scheduler().random() * 1_000_000));
    }

    @Override
    public void mended(Manager manager) {
        declare(manager, context -> context.childName("worker"));
    }

    private static void declare(Manager manager, Function<Context<Task>, String> name) {
        manager.controller(Task.KIND).owns(Task.PODS).reconcile((task, context) -> {
            if (context.owned(Task.PODS).isEmpty()) {
                context.create(Task.PODS, Task.object(Metadata.named(name.apply(context))));
            }
            context.setStatus(new Task.Status("Running"));
            return Result.done();
        });
    }

    @Override
    public void describe(Scenario scenario) {
        scenario.step("create task a", () -> scenario.client().create(Task.KIND, Task.named("a")))
                .step("create task b", () -> scenario.client().create(Task.KIND, Task.named("b")))
                .step("delete task b", () -> scenario.client().delete(Task.KIND, Task.key("b")));
    }
}
