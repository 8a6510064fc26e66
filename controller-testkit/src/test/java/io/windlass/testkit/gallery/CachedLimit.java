package io.windlass.testkit.gallery;

import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.resource.Metadata;
import io.windlass.testkit.fake.FakeCluster;
import io.windlass.testkit.simulation.Scenario;
import java.time.Duration;
import java.util.List;

/** One task may run at a time. Two workers can both count none in the cache. */
final class CachedLimit implements Exhibit {
    private static final Duration WORK = Duration.ofSeconds(5);

    @Override
    public void buggy(Manager manager) {
        manager.controller(Task.KIND).reconcile((task, context) -> {
            if (!task.phase().isEmpty()) {
                return Result.done();
            }
            return running(context.list(Task.KIND)) == 0 ? start(context) : Result.retry();
        });
    }

    /** The place is an object with a fixed name, so the server gives it to one task, whoever leads or has led. */
    @Override
    public void mended(Manager manager) {
        manager.controller(Task.KIND).owns(Task.CONFIG_MAPS).reconcile((task, context) -> {
            if (task.phase().equals("Succeeded")) {
                context.owned(Task.CONFIG_MAPS).forEach(place -> context.delete(Task.CONFIG_MAPS, place));
            }
            if (!task.phase().isEmpty()) {
                return Result.done();
            }
            context.create(Task.CONFIG_MAPS, Task.object(Metadata.named("the-place")));
            return start(context);
        });
    }

    private static Result start(Context<Task> context) {
        context.setStatus(new Task.Status("Running", context.now()));
        return Result.done();
    }

    private static long running(List<Task> tasks) {
        return tasks.stream().filter(task -> task.phase().equals("Running")).count();
    }

    private static void runner(Manager manager) {
        manager.controller(Task.KIND).reconcile((task, context) -> {
            if (!task.phase().equals("Running")) {
                return Result.done();
            }
            if (context.now().isBefore(task.status().since().plus(WORK))) {
                return Result.after(WORK);
            }
            context.setStatus(new Task.Status("Succeeded"));
            return Result.done();
        });
    }

    @Override
    public void describe(Scenario scenario) {
        FakeCluster cluster = scenario.cluster();
        for (String name : List.of("a", "b", "c")) {
            scenario.step("create task " + name, () -> cluster.client().create(Task.KIND, Task.named(name)));
        }
        scenario.environment(CachedLimit::runner)
                .always("at most one task runs", () -> running(cluster.list(Task.KIND)) <= 1)
                .eventually(
                        "every task succeeds",
                        () -> cluster.list(Task.KIND).stream()
                                .allMatch(task -> task.phase().equals("Succeeded")));
    }
}
