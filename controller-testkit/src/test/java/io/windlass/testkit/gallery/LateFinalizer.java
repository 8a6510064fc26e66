package io.windlass.testkit.gallery;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.simulation.Scenario;

/** A child in another namespace can have no owner. If it is made before the finalizer, a deletion can slip between. */
final class LateFinalizer implements Exhibit {
    private static final String FINALIZER = "example.com/record";
    private static final String TASK = "example.com/task";

    @Override
    public void buggy(Manager manager) {
        manager.controller(Task.KIND)
                .reads(Task.CONFIG_MAPS)
                .whenDeleting((task, context) -> {
                    removeRecord(context.key(), context);
                    context.updateMetadata(Task.KIND, task, metadata -> metadata.withoutFinalizer(FINALIZER));
                    return Result.done();
                })
                .reconcile((task, context) -> {
                    keepRecord(task, context);
                    context.updateMetadata(Task.KIND, task, metadata -> metadata.withFinalizer(FINALIZER));
                    return Result.done();
                });
    }

    /** The finalizer is stored first. A creation that timed out can land even after that has gone, hence whenGone. */
    @Override
    public void mended(Manager manager) {
        manager.controller(Task.KIND)
                .watches(
                        Task.CONFIG_MAPS,
                        (entry, caches) -> Metadata.of(entry).annotation(TASK).map(ObjectKey::parse).stream()
                                .toList())
                .finalizer(FINALIZER, (task, context) -> removeRecord(context.key(), context))
                .whenGone(LateFinalizer::removeRecord)
                .reconcile(LateFinalizer::keepRecord);
    }

    @CanIgnoreReturnValue
    private static Result keepRecord(Task task, Context<Task> context) {
        Metadata metadata = Metadata.named("records", task.metadata().name())
                .withAnnotation(TASK, context.key().toString());
        context.create(Task.CONFIG_MAPS, Task.object(metadata));
        return Result.done();
    }

    @CanIgnoreReturnValue
    private static Result removeRecord(ObjectKey task, Context<?> context) {
        context.client()
                .get(Task.CONFIG_MAPS, ObjectKey.of("records", task.name()))
                .ifPresent(entry -> context.delete(Task.CONFIG_MAPS, entry));
        return Result.done();
    }

    @Override
    public void describe(Scenario scenario) {
        scenario.step("create the task", () -> scenario.client().create(Task.KIND, Task.named("a")))
                .step("delete the task", () -> scenario.client().delete(Task.KIND, Task.key("a")));
    }
}
