package io.windlass.testkit.gallery;

import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.fake.FakeCluster;
import io.windlass.testkit.simulation.Scenario;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The controller remembers that a task is yet to be reported as ready. The next leader does not. */
final class ProgressInMemory implements Exhibit {
    @Override
    public void buggy(Manager manager) {
        Set<ObjectKey> unreported = ConcurrentHashMap.newKeySet();
        manager.controller(Task.KIND).owns(Task.CONFIG_MAPS).reconcile((task, context) -> {
            if (context.owned(Task.CONFIG_MAPS).isEmpty()) {
                unreported.add(context.key());
                provision(context);
            }
            if (unreported.contains(context.key())) {
                context.setStatus(new Task.Status("Ready"));
                unreported.remove(context.key());
            }
            return Result.done();
        });
    }

    @Override
    public void mended(Manager manager) {
        manager.controller(Task.KIND).owns(Task.CONFIG_MAPS).reconcile((task, context) -> {
            provision(context);
            context.setStatus(new Task.Status("Ready"));
            return Result.done();
        });
    }

    private static void provision(Context<Task> context) {
        context.create(Task.CONFIG_MAPS, Task.object(Metadata.named(context.childName("settings"))));
    }

    @Override
    public void describe(Scenario scenario) {
        FakeCluster cluster = scenario.cluster();
        scenario.step("create the task", () -> cluster.client().create(Task.KIND, Task.named("a")))
                .eventually(
                        "the task is ready",
                        () -> cluster.get(Task.KIND, Task.key("a")).phase().equals("Ready"));
    }
}
