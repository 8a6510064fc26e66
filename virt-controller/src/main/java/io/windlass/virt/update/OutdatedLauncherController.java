package io.windlass.virt.update;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import io.kubernetes.client.openapi.models.V1DeleteOptions;
import io.kubernetes.client.openapi.models.V1Eviction;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1Preconditions;
import io.windlass.cache.Index;
import io.windlass.client.RefusedException;
import io.windlass.controller.Blocked;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Mapper;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.json.Codec;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.config.WorkloadUpdateStrategy;
import io.windlass.kubevirt.core.VirtConditions;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiMigration;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.config.ConfigSource;
import io.windlass.virt.pods.LauncherPod;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Moves the guests that run on an outdated launcher image, a few at a time, by the methods of the KubeVirt resource.
 */
final class OutdatedLauncherController {
    private static final String DUE = "due";
    private static final Index<VirtualMachineInstance> VMIS =
            Index.by(VirtualMachineInstance.KIND, "workload-update", vmi -> isDue(vmi) ? DUE : "");
    private static final Index<VmiMigration> UNFINISHED =
            Index.by(VmiMigration.KIND, "unfinished", migration -> migration.isFinal() ? "" : DUE);

    /** A source pod that ends frees its VMI for the next attempt, and pods are not watched. */
    private static final Duration RECHECK = Duration.ofSeconds(30);

    private final ConfigSource config;
    /** A new leader cannot know when the last batch was, so it counts from its first reconcile. */
    private final AtomicReference<@Nullable Instant> lastEvictions = new AtomicReference<>();

    private OutdatedLauncherController(ConfigSource config) {
        this.config = config;
    }

    static void register(Manager manager, ConfigSource config) {
        Mapper<JsonObject> resources = (changed, caches) -> caches.list(WorkloadUpdateStrategy.KIND.raw()).stream()
                .map(ObjectKey::of)
                .toList();
        manager.controller(WorkloadUpdateStrategy.KIND)
                .named("workload-update-controller")
                .workers(1)
                .index(VMIS)
                .index(UNFINISHED)
                .index(VmiMigration.BY_VMI)
                .reads(LauncherPod.KIND)
                .wakesOnlyFor(VirtualMachineInstance.KIND, OutdatedLauncherController::isDue)
                .ignoresNew(VirtualMachineInstance.KIND, vmi -> !isDue(vmi))
                .wakesOnlyFor(VmiMigration.KIND, VmiMigration::isFinal)
                .watches(VirtualMachineInstance.KIND.raw(), resources)
                .watches(VmiMigration.KIND.raw(), resources)
                .reconcile(new OutdatedLauncherController(config)::reconcile);
    }

    private static boolean isDue(VirtualMachineInstance vmi) {
        return UpdateObservation.isOutdated(vmi) || UpdateObservation.hasLiveChange(vmi);
    }

    private Result reconcile(WorkloadUpdateStrategy strategy, Context<WorkloadUpdateStrategy> context) {
        lastEvictions.compareAndSet(null, context.now());
        if (!strategy.isRolledOut() || config.problem(context).isPresent()) {
            return Result.done();
        }
        List<VirtualMachineInstance> due = context.byIndex(VMIS, DUE);
        context.update(stored -> stored.withOutdated(due.size()));
        List<UpdateObservation> outdated = due.stream()
                .filter(UpdateObservation::isOutdated)
                .map(vmi -> UpdateObservation.of(vmi, context))
                .toList();
        if (outdated.isEmpty() || !(strategy.migrates() || strategy.evicts())) {
            return Result.done();
        }
        Map<Boolean, List<UpdateObservation>> byMigration = outdated.stream()
                .filter(UpdateObservation::isAtRest)
                // Those that have failed least come first, so that a guest which cannot be placed holds up no other.
                .sorted(Comparator.comparing(
                                (UpdateObservation seen) -> seen.migrations().size())
                        .thenComparing(seen -> seen.vmi().metadata().key()))
                .collect(Collectors.partitioningBy(seen -> strategy.migrates() && seen.canMigrate()));
        int room = config.current(context).migrations().parallelMigrationsPerCluster()
                - context.byIndex(UNFINISHED, DUE).size();
        requireNonNull(byMigration.get(true)).stream()
                .limit(Math.max(0, room))
                .forEach(seen -> attempt(seen, () -> seen.migrate(context), context));
        if (strategy.evicts()
                && !requireNonNull(lastEvictions.get())
                        .plus(strategy.batchInterval())
                        .isAfter(context.now())) {
            evictBatch(requireNonNull(byMigration.get(false)), strategy, context);
        }
        return Result.after(Comparators.min(RECHECK, Comparators.max(Duration.ofSeconds(1), strategy.batchInterval())));
    }

    /** Guests that are still shutting down count towards the batch. */
    private void evictBatch(List<UpdateObservation> candidates, WorkloadUpdateStrategy strategy, Context<?> context) {
        List<UpdateObservation> running = candidates.stream()
                .filter(seen -> seen.pods().stream().anyMatch(LauncherPod::isUp))
                .toList();
        for (UpdateObservation seen : running.stream()
                // Until virt-handler has reported, a guest that could migrate looks like one that cannot.
                .filter(seen -> !strategy.migrates()
                        || seen.vmi()
                                .status()
                                .condition(VirtConditions.LIVE_MIGRATABLE)
                                .isPresent())
                .limit(Math.max(0, strategy.batchSize() - (candidates.size() - running.size())))
                .toList()) {
            lastEvictions.set(context.now());
            seen.pods().stream()
                    .filter(LauncherPod::isUp)
                    .forEach(pod -> attempt(seen, () -> evict(pod, context), context));
        }
    }

    private static void evict(LauncherPod pod, Context<?> context) {
        V1Eviction eviction = new V1Eviction()
                .apiVersion("policy/v1")
                .kind("Eviction")
                .metadata(
                        new V1ObjectMeta().namespace(pod.metadata().namespace()).name(pod.name()))
                .deleteOptions(new V1DeleteOptions()
                        .preconditions(new V1Preconditions().uid(pod.metadata().uid())));
        try {
            context.client().post(Kinds.POD, pod.metadata().key(), "eviction", Codec.encodeObject(eviction));
        } catch (RefusedException e) {
            // virt-api answers 429 when it turns the eviction into a migration, as does a disruption budget.
            if (!e.is(RefusedException.Reason.THROTTLED)) {
                throw e;
            }
        }
    }

    private static void attempt(UpdateObservation seen, Runnable write, Context<?> context) {
        Blocked.attempt("FailedWorkloadUpdate", write)
                .ifPresent(blocked -> context.record(
                        VirtualMachineInstance.KIND, seen.vmi(), Event.warning(blocked.reason(), blocked.message())));
    }
}
