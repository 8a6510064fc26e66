package io.windlass.testkit.gallery;

import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.testkit.simulation.Scenario;
import java.time.Instant;

/** The status holds the time of the last reconcile, so every reconcile writes it, and every write causes another. */
final class RestlessStatus implements Exhibit {
    @Override
    public void buggy(Manager manager) {
        manager.controller(Task.KIND).reconcile((task, context) -> {
            context.setStatus(new Task.Status("Ready", context.now()));
            return Result.done();
        });
    }

    @Override
    public void mended(Manager manager) {
        manager.controller(Task.KIND).reconcile((task, context) -> {
            Instant since = task.phase().equals("Ready") ? task.status().since() : context.now();
            context.setStatus(new Task.Status("Ready", since));
            return Result.done();
        });
    }

    @Override
    public void describe(Scenario scenario) {
        scenario.step("create the task", () -> scenario.client().create(Task.KIND, Task.named("a")));
    }
}
