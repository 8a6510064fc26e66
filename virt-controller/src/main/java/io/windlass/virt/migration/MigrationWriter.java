package io.windlass.virt.migration;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.controller.Blocked;
import io.windlass.controller.Context;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.core.MigrationNames;
import io.windlass.kubevirt.core.MigrationPhase;
import io.windlass.kubevirt.core.MigrationState;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.core.VirtFinalizers;
import io.windlass.kubevirt.core.VirtReasons;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiMigration;
import io.windlass.kubevirt.support.Refusal;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.virt.config.ClusterConfig;
import io.windlass.virt.feature.MigrationCheck;
import io.windlass.virt.feature.MigrationFeature;
import io.windlass.virt.launcher.Launcher;
import io.windlass.virt.pods.LauncherPod;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Makes the writes of one {@link MigrationAction}. It lives for one reconcile. */
record MigrationWriter(
        MigrationObservation seen,
        Context<VmiMigration> context,
        ClusterConfig config,
        Slots slots,
        Launcher launcher,
        List<MigrationFeature> features) {
    private VmiMigration migration() {
        return seen.migration();
    }

    Result backOff(Duration left) {
        tellVmi(Event.warning(
                MigrationNames.BACKOFF,
                "Earlier migrations have failed, so " + migration().metadata().name() + " waits until "
                        + seen.now().plus(left)));
        return Result.after(left);
    }

    Result hold(MigrationCheck.Wait cause) {
        if (migration().status().condition(cause.conditionType()).isEmpty()) {
            context.record(Event.warning(cause.eventReason(), cause.message()));
        }
        editStatus(status -> SlotState.NONE
                .storeIn(status, context.now())
                .withCondition(VirtCondition.of(cause.conditionType(), true, "", cause.message()), context.now()));
        return Result.after(Duration.between(seen.now(), cause.deadline()));
    }

    Result claimSlot(LauncherPod source) {
        if (!slots.isCalled(migration(), context)) {
            return Result.done();
        }
        MigrationState origin = migration().status().state().withSource(source.nodeName(), source.name());
        return editStatus(status -> SlotState.CLAIMED
                .storeIn(status, context.now())
                .withoutCondition(MigrationNames.BLOCKED_BY_UTILITY_VOLUMES)
                .withState(origin));
    }

    Result confirmSlot() {
        return store(slots.isWithinLimits(migration(), context) ? SlotState.GRANTED : SlotState.NONE);
    }

    Result store(SlotState slot) {
        return editStatus(status -> slot.storeIn(status, context.now()));
    }

    Result createTarget(LauncherPod source) {
        return Blocked.attempt(VirtReasons.FAILED_CREATE, () -> {
                    JsonObject pod = targetPod(source);
                    context.update(
                            VirtualMachineInstance.KIND,
                            seen.vmi(),
                            stored -> TargetTemplate.withUserOf(config, stored));
                    context.create(Kinds.POD.raw(), pod);
                    context.record(Event.normal(
                            VirtReasons.SUCCESSFUL_CREATE,
                            "Created migration target pod " + Metadata.of(pod).name()));
                })
                .map(this::reject)
                .orElse(Result.done());
    }

    Result probeTarget(LauncherPod source) {
        return Blocked.attempt(
                        VirtReasons.FAILED_CREATE,
                        () -> context.client().dryRun().create(Kinds.POD.raw(), targetPod(source)))
                .map(this::reject)
                .orElseGet(() -> editStatus(Rejection::clear));
    }

    private JsonObject targetPod(LauncherPod source) {
        features.forEach(feature -> feature.prepareTarget(migration(), seen.vmi(), config, context));
        return TargetTemplate.render(seen, source, launcher, config, context);
    }

    /** The slot goes back, or one namespace's full quota could stop every migration in the cluster. */
    private Result reject(Blocked blocked) {
        if (blocked.reason().equals(Refusal.REASON)) {
            return refuse("the VMI's " + blocked.message());
        }
        editStatus(status -> Rejection.note(SlotState.NONE.storeIn(status, context.now()), blocked, context.now()));
        tellVmi(Event.warning(
                VirtReasons.FAILED_CREATE, "Cannot create the migration target pod: " + blocked.message()));
        return Result.retry();
    }

    Result awaitTarget(LauncherPod target, PendingTimeout timeout) {
        timeout.complaints().forEach(complaint -> context.record(Event.warning("InvalidTimeout", complaint)));
        if (timeout.unschedulable()) {
            context.record(Event.warning(
                    MigrationNames.TARGET_POD_UNSCHEDULABLE, "Target pod " + target.name() + " fits on no node"));
            CpuPlacement.unmet(target.pod().nodeSelector(), seen.vmi().status().nodeName(), context)
                    .ifPresent(labels -> tellVmi(Event.warning(
                            MigrationNames.NO_NODE_FOR_HOST_MODEL,
                            "No other node has the guest's CPU model and features: "
                                    + String.join(", ", labels.keySet()))));
        }
        return Result.after(Duration.between(seen.now(), timeout.deadline()));
    }

    Result handOver(LauncherPod target) {
        TargetPods.annotate(target, launcher.lateAnnotations(seen.vmi(), target.metadata(), context), context);
        return write(
                () -> HandOver.perform(seen, target, config, features, context),
                MigrationNames.FAILED_HAND_OVER,
                Event.normal(
                        MigrationNames.SUCCESSFUL_HAND_OVER,
                        "Handed the target pod over to virt-handler on " + target.nodeName()));
    }

    Result announceArrival(LauncherPod target, Instant at) {
        TargetPods.announceArrival(target, at, context);
        return Result.done();
    }

    Result noteAbort() {
        return editStatus(status ->
                status.withCondition(VirtCondition.of(MigrationNames.ABORT_REQUESTED, true, "", ""), context.now()));
    }

    Result requestAbort() {
        return write(
                () -> States.store(seen.vmi(), seen.state().withAbortRequested(), context),
                MigrationNames.FAILED_ABORT,
                Event.normal(MigrationNames.SUCCESSFUL_ABORT, "Asked virt-handler to cancel the migration"));
    }

    private Result write(Runnable toVmi, String failureReason, Event success) {
        Optional<Blocked> blocked = Blocked.attempt(failureReason, toVmi);
        blocked.ifPresentOrElse(found -> found.announce(context, List.of()), () -> context.record(success));
        return blocked.map(Blocked::conclude).orElse(Result.done());
    }

    Result enter(MigrationPhase phase) {
        MigrationState noted = migration().status().state();
        MigrationState state = phase.isFinal()
                ? seen.state()
                : seen.source()
                        .filter(source -> noted.sourcePod().isEmpty() && !seen.isHandedOver())
                        .map(source -> noted.withSource(noted.sourceNode(), source.name()))
                        .orElse(noted);
        editStatus(status -> entering(status, phase, context.now()).withState(state));
        if (phase == MigrationPhase.SUCCEEDED) {
            context.record(
                    Event.normal(MigrationNames.SUCCESSFUL_MIGRATION, "The guest now runs on " + state.targetNode()));
        }
        return Result.done();
    }

    /** The phase is written last, because that frees the slot. After a crash before it, the migration fails again. */
    Result fail(String cause) {
        MigrationState state = closeState(cause);
        editStatus(
                status -> entering(status, MigrationPhase.FAILED, context.now()).withState(state));
        context.record(Event.warning(MigrationNames.FAILED_MIGRATION, "Migration failed: " + cause));
        return Result.done();
    }

    private MigrationState closeState(String cause) {
        if (seen.isHandedOver()) {
            // The target's virt-handler ends the pod when it sees the failure, after it has unmounted the disks.
            MigrationState state = seen.state();
            return state.failed() ? state : States.fail(seen.vmi(), state, cause, context);
        }
        seen.target()
                .filter(pod -> pod.awaitsGuest()
                        && !pod.nodeName().equals(seen.vmi().status().nodeName()))
                .ifPresent(pod -> TargetPods.delete(pod, cause, context));
        return migration().status().state().withFailureReason(cause);
    }

    Result refuse(String cause) {
        refuse(cause, context);
        return Result.done();
    }

    static void refuse(String cause, Context<VmiMigration> context) {
        VirtCondition condition = VirtCondition.of(MigrationNames.UNSUPPORTED, true, Refusal.REASON, cause);
        context.update(stored -> stored.editStatus(status ->
                entering(status, MigrationPhase.FAILED, context.now()).withCondition(condition, context.now())));
        context.record(Event.warning(MigrationNames.FAILED_MIGRATION, "Migration refused: " + cause));
    }

    /** Past Pending the phase itself says whether a slot is held, so the slot's condition goes. */
    private static VmiMigration.Status entering(VmiMigration.Status status, MigrationPhase phase, Instant now) {
        VmiMigration.Status entered = SlotState.NONE.storeIn(status, now).withPhase(phase, now);
        return phase == MigrationPhase.FAILED ? entered : Rejection.clear(entered);
    }

    Result release() {
        // virt-handler may have added to the VMI's migration state. If that is still open, the VMI cache is behind.
        MigrationState state = seen.state();
        if (state.completed() || state.failed()) {
            editStatus(status -> status.withState(state));
        }
        context.update(stored -> stored.editMetadata(metadata -> metadata.withoutFinalizer(VirtFinalizers.MIGRATION)));
        return Result.done();
    }

    @CanIgnoreReturnValue
    private Result editStatus(UnaryOperator<VmiMigration.Status> edit) {
        context.update(stored -> stored.editStatus(edit));
        return Result.done();
    }

    private void tellVmi(Event event) {
        context.record(VirtualMachineInstance.KIND, seen.vmi(), event);
    }
}
