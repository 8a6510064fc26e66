package io.windlass.virt.migration;

import io.windlass.cache.Index;
import io.windlass.controller.Caches;
import io.windlass.controller.Context;
import io.windlass.controller.Controller;
import io.windlass.controller.ControllerBuilder;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.core.MigrationNames;
import io.windlass.kubevirt.core.VirtAnnotations;
import io.windlass.kubevirt.core.VirtFinalizers;
import io.windlass.kubevirt.core.VirtLabels;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiMigration;
import io.windlass.kubevirt.migrations.MigrationPolicy;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.config.ConfigSource;
import io.windlass.virt.feature.Features;
import io.windlass.virt.feature.MigrationFeature;
import io.windlass.virt.launcher.Launcher;
import io.windlass.virt.pods.LauncherPod;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Takes each migration from its creation, through its turn and the hand-over to virt-handler, to its end. */
public final class MigrationController {
    private static final Pattern OBJECT_NAME = Pattern.compile("[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?");
    private static final int LONGEST_LABEL = 63;
    private static final Kind<JsonObject> QUOTA = Kinds.RESOURCE_QUOTA.raw();
    private static final Index<VmiMigration> OVER_QUOTA = Index.by(
            VmiMigration.KIND,
            "over-quota",
            migration -> Rejection.isByQuota(migration) ? migration.metadata().namespace() : "");

    private final ConfigSource config;
    private final Launcher launcher;
    private final Slots slots;
    private final Controller controller;

    private final MigrationObservation.Observer observer;

    private MigrationController(
            Manager manager, ConfigSource config, Launcher launcher, Features features, int workers) {
        this.observer = new MigrationObservation.Observer(config, features.at(MigrationFeature.class));
        this.config = config;
        this.launcher = launcher;
        this.slots = new Slots(observer, this::wake);
        ControllerBuilder<VmiMigration> builder = manager.controller(VmiMigration.KIND);
        observer.features().forEach(feature -> feature.declareOnMigrations(builder));
        this.controller = launcher.declare(config.declareWaking(builder, VmiMigration.KIND))
                .named("migration-controller")
                .workers(workers)
                .index(VmiMigration.BY_VMI)
                .index(Slots.BY_STANDING)
                .index(Slots.TARGETS)
                .index(OVER_QUOTA)
                .index(CpuPlacement.NODES_BY_MODEL)
                .optional(MigrationPolicy.KIND)
                .lazy(MigrationPolicy.KIND)
                .watches(
                        VirtualMachineInstance.KIND,
                        (vmi, caches) -> migrationsOf(vmi.metadata().key(), caches))
                .watches(LauncherPod.KIND, MigrationController::migrationsOfOwner)
                .watches(
                        QUOTA,
                        (quota, caches) -> keysOf(
                                caches.byIndex(OVER_QUOTA, Metadata.of(quota).namespace())))
                .whenGone(this::absent)
                .whenDeleting(this::reconcile)
                .reconcile(this::reconcile);
    }

    /** Adds the controller, and the one that clears up after it, to the manager. */
    public static void register(
            Manager manager, ConfigSource config, Launcher launcher, Features features, int workers) {
        new MigrationController(manager, config, launcher, features, workers);
        Leftovers.register(manager);
    }

    private void wake(ObjectKey key) {
        controller.wake(key);
    }

    private static List<ObjectKey> migrationsOf(ObjectKey vmi, Caches caches) {
        return keysOf(caches.byIndex(VmiMigration.BY_VMI, vmi.toString()));
    }

    private static List<ObjectKey> migrationsOfOwner(LauncherPod pod, Caches caches) {
        return pod.metadata()
                .controller()
                .map(owner -> migrationsOf(pod.metadata().key().sibling(owner.name()), caches))
                .orElse(List.of());
    }

    private static List<ObjectKey> keysOf(List<VmiMigration> migrations) {
        return migrations.stream().map(migration -> migration.metadata().key()).toList();
    }

    private Result absent(ObjectKey key, Context<ObjectKey> context) {
        if (key.equals(Slots.QUEUE)) {
            slots.callNext(context, context.now());
        } else {
            slots.forget(key);
        }
        return Result.done();
    }

    private Result reconcile(VmiMigration read, Context<VmiMigration> context) {
        if (!OBJECT_NAME.matcher(read.spec().vmiName()).matches()) {
            return refuseName(read, context);
        }
        VmiMigration migration = context.update(MigrationController::admitted);
        Optional<MigrationObservation> seen = observe(migration, context);
        if (seen.isEmpty()) {
            slots.leaveQueue(migration);
            return discard(migration, context);
        }
        MigrationAction action = PhaseMachine.decide(seen.get());
        if (!(action instanceof MigrationAction.ClaimSlot)) {
            slots.leaveQueue(migration);
        }
        return action.apply(new MigrationWriter(
                seen.get(), context, config.current(context), slots, launcher, observer.features()));
    }

    /** Adds what virt-api would have, in case there is none. */
    private static VmiMigration admitted(VmiMigration migration) {
        if (migration.isFinal() || migration.metadata().isDeleting()) {
            return migration;
        }
        String vmi = migration.spec().vmiName();
        boolean needsLabel =
                migration.metadata().label(VirtLabels.MIGRATED_VMI).isEmpty() && vmi.length() <= LONGEST_LABEL;
        return migration
                .editMetadata(metadata ->
                        VirtAnnotations.withObservedVersions(metadata).withFinalizer(VirtFinalizers.MIGRATION))
                .editMetadata(metadata -> needsLabel ? metadata.withLabel(VirtLabels.MIGRATED_VMI, vmi) : metadata);
    }

    /**
     * Each cache lags by itself, so a VMI or a pod may only seem to be missing, or a VMI may be an
     * earlier one of the same name. The server is therefore asked before a migration is ended on their word.
     */
    private Optional<MigrationObservation> observe(VmiMigration migration, Context<VmiMigration> context) {
        Optional<MigrationObservation> cached = observer.observe(migration, context, context.now());
        if (cached.isPresent() && !(PhaseMachine.decide(cached.get()) instanceof MigrationAction.Fail)) {
            return cached;
        }
        // What a reconcile reads from the server shows in the caches.
        context.client().get(VirtualMachineInstance.KIND, migration.vmiKey());
        observer.observe(migration, context, context.now())
                .filter(seen -> seen.target().isEmpty())
                .ifPresent(seen -> context.client().get(LauncherPod.KIND, TargetPods.keyFor(seen)));
        return observer.observe(migration, context, context.now());
    }

    /** A migration does not outlive its VMI. The target pod is the VMI's, and goes with that. */
    private static Result discard(VmiMigration migration, Context<VmiMigration> context) {
        if (migration.metadata().isDeleting()) {
            return release(context);
        }
        if (context.delete(VmiMigration.KIND, migration) && !migration.isFinal()) {
            context.record(Event.warning(
                    MigrationNames.FAILED_MIGRATION,
                    "Migration deleted: VMI " + migration.spec().vmiName() + " does not exist"));
        }
        return Result.done();
    }

    private static Result refuseName(VmiMigration migration, Context<VmiMigration> context) {
        if (!migration.isFinal()) {
            MigrationWriter.refuse(
                    "spec.vmiName is \"" + migration.spec().vmiName() + "\", which no VMI can be named", context);
        }
        return release(context);
    }

    private static Result release(Context<VmiMigration> context) {
        context.update(stored -> stored.editMetadata(metadata -> metadata.withoutFinalizer(VirtFinalizers.MIGRATION)));
        return Result.done();
    }
}
