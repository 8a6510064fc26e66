package io.windlass.virt.vm;

import static java.util.Objects.requireNonNull;

import io.windlass.client.DeleteOptions;
import io.windlass.controller.Blocked;
import io.windlass.controller.Caches;
import io.windlass.controller.Context;
import io.windlass.controller.ControllerBuilder;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.core.PvcUse;
import io.windlass.kubevirt.core.VirtAnnotations;
import io.windlass.kubevirt.core.VirtFinalizers;
import io.windlass.kubevirt.core.VirtReasons;
import io.windlass.kubevirt.core.VirtualMachine;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmSpec;
import io.windlass.kubevirt.core.VmStatus;
import io.windlass.kubevirt.core.VmiMigration;
import io.windlass.kubevirt.k8s.ControllerRevision;
import io.windlass.kubevirt.support.Refusal;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.config.ConfigSource;
import io.windlass.virt.feature.Features;
import io.windlass.virt.feature.VmFeature;
import io.windlass.virt.instancetype.EffectiveSpec;
import io.windlass.virt.instancetype.TypeCopies;
import io.windlass.virt.pods.SyncedKeys;
import io.windlass.virt.status.Owners;
import io.windlass.virt.storage.Backing;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** Runs VMs. */
public final class VmController {
    private static final Kind<VirtualMachineInstance> VMI = VirtualMachineInstance.KIND;

    private final ConfigSource config;
    private final List<VmFeature> features;
    private final VmObserver observer;
    private final VmiFactory vmis;
    private final LiveUpdates liveUpdates;

    private VmController(ConfigSource config, SyncedKeys synced, List<VmFeature> features) {
        this.config = config;
        this.features = features;
        this.observer = new VmObserver(config, features);
        this.vmis = new VmiFactory(synced, features);
        this.liveUpdates = LiveUpdates.of(features);
    }

    /** Adds the controller to a manager. {@code synced} says what follows a template to its running VMI. */
    public static void register(
            Manager manager, ConfigSource config, SyncedKeys synced, Features features, int workers) {
        VmController vms = new VmController(config, synced, features.at(VmFeature.class));
        ControllerBuilder<VirtualMachine> controller = manager.controller(VirtualMachine.KIND)
                .workers(workers)
                .owns(VMI)
                // Any VMI of the VM's name matters: an orphan is adopted, and another owner's is waited out.
                .watches(VMI.raw(), (vmi, caches) -> ifVmExists(ObjectKey.of(vmi), caches))
                .owns(ControllerRevision.KIND)
                .owns(DataVolume.KIND)
                .optional(VmiMigration.KIND)
                .index(VmiMigration.BY_VMI)
                .watches(VmiMigration.KIND, (migration, caches) -> ifVmExists(migration.vmiKey(), caches))
                .wakesOnlyFor(VmiMigration.KIND, VmiMigration::isFinal)
                .whenDeleting(vms::reconcile);
        Backing.watch(controller, Backing.users(VirtualMachine.KIND, "pvcs", VmController::pvcNames));
        vms.features.forEach(feature -> feature.declareOnVms(controller));
        config.declareWaking(controller, VirtualMachine.KIND).reconcile(vms::reconcile);
    }

    private static List<String> pvcNames(VirtualMachine vm) {
        return Stream.concat(
                        DataVolumeTemplates.namesIn(vm.spec()),
                        EffectiveSpec.withoutTypes(vm.spec()).spec().pvcUses().stream()
                                .map(PvcUse::pvcName))
                .toList();
    }

    private static List<ObjectKey> ifVmExists(ObjectKey key, Caches caches) {
        return caches.get(VirtualMachine.KIND.raw(), key).isPresent() ? List.of(key) : List.of();
    }

    private Result reconcile(VirtualMachine read, Context<VirtualMachine> context) {
        boolean isDeleting = read.metadata().isDeleting();
        AtomicReference<VirtualMachine> pinned = new AtomicReference<>(read);
        Optional<Blocked> typeProblem = isDeleting
                ? Optional.empty()
                : Blocked.attempt(VirtReasons.FAILED_CREATE, () -> {
                    adoptOrphan(context);
                    pinned.set(TypeCopies.pin(read, config.current(context), context));
                });
        VmObservation seen = observer.observe(requireNonNull(pinned.get()), typeProblem, context);
        if (isDeleting && (seen.vmi().isEmpty() || read.metadata().finalizers().contains("orphan"))) {
            context.updateMetadata(VirtualMachine.KIND, read, metadata -> metadata.withoutFinalizer(VirtFinalizers.VM));
            return Result.done();
        }
        VirtualMachine prepared = isDeleting ? seen.vm() : prepare(seen, context);
        seen = prepared.equals(seen.vm()) ? seen : observer.observe(prepared, typeProblem, context);
        if (RunAction.findsSurplus(seen)) {
            return removeSurplus(seen, context);
        }
        RunAction action = RunAction.decide(seen);
        if (wouldCreate(action, seen, context)
                && !Owners.isUnchangedOnServer(VirtualMachine.KIND, seen.vm().metadata(), context)) {
            return Result.retry();
        }
        Optional<Blocked> problem = act(action, seen, context);
        report(seen, observer.observe(seen.vm(), typeProblem, context), problem, context);
        Result next = action == RunAction.BACK_OFF ? Result.after(StartFailures.wait(seen)) : Result.done();
        return problem.filter(Blocked::needsRetry).map(Blocked::conclude).orElse(next);
    }

    private static void adoptOrphan(Context<VirtualMachine> context) {
        context.get(VMI, context.key())
                .filter(found -> found.metadata().controller().isEmpty()
                        && !found.metadata().isDeleting())
                .ifPresent(orphan -> context.adopt(VMI, orphan));
    }

    /** Stores what must be in place before the VMI is made, changed or deleted. */
    private VirtualMachine prepare(VmObservation seen, Context<VirtualMachine> context) {
        VmSpec pinned = seen.refusal().isEmpty()
                ? FirmwareIdentity.pinned(seen)
                : seen.vm().spec();
        VirtualMachine vm = new VirtualMachine(
                VirtAnnotations.withObservedVersions(seen.vm().metadata()).withFinalizer(VirtFinalizers.VM),
                RunAction.decide(seen) == RunAction.SWITCH_ON ? pinned.alwaysRunning() : pinned,
                seen.vm().status());
        for (VmFeature feature : features) {
            vm = feature.editVm(vm, seen.vmi(), seen.now());
        }
        VirtualMachine wanted = vm;
        return wanted.equals(seen.vm()) ? wanted : context.update(stored -> wanted);
    }

    /** The cached VM may not yet show a request that an earlier leader has acted on, so the server is asked first. */
    private static Result removeSurplus(VmObservation seen, Context<VirtualMachine> context) {
        if (context.client()
                .get(VirtualMachine.KIND, context.key())
                .map(seen::with)
                .filter(RunAction::findsSurplus)
                .isPresent()) {
            stop(seen, context);
        }
        return Result.retry();
    }

    private static boolean wouldCreate(RunAction action, VmObservation seen, Context<VirtualMachine> context) {
        if (action == RunAction.STOP
                || seen.refusal().isPresent()
                || seen.vm().metadata().isDeleting()) {
            return false;
        }
        DataVolumeTemplates volumes = new DataVolumeTemplates(seen, context);
        return (action == RunAction.START && volumes.allowStart()) || (volumes.areDue(action) && volumes.lackOne());
    }

    private Optional<Blocked> act(RunAction action, VmObservation seen, Context<VirtualMachine> context) {
        return switch (action) {
            // Nothing that is wrong with a VM's volumes or its spec stands in the way of a stop.
            case STOP ->
                Blocked.attempt(VirtReasons.FAILED_DELETE, () -> stop(seen, context))
                        .or(seen::refusal);
            case START -> seen.refusal().or(() -> start(seen, context));
            case STAY, BACK_OFF, SWITCH_ON ->
                seen.vm().metadata().isDeleting() ? Optional.empty() : keepUp(action, seen, context);
        };
    }

    private Optional<Blocked> keepUp(RunAction action, VmObservation seen, Context<VirtualMachine> context) {
        Optional<Blocked> failedSync = Blocked.attempt(
                VirtReasons.FAILED_UPDATE,
                () -> seen.liveVmi()
                        .ifPresent(live -> context.updateMetadata(VMI, live, unused -> vmis.following(live, seen))));
        DataVolumeTemplates volumes = new DataVolumeTemplates(seen, context);
        // A volume migration bars the next start, but needs its destination DataVolumes now.
        boolean provides = volumes.areDue(action)
                && (seen.refusal().isEmpty() || seen.live().isPresent());
        Optional<Blocked> failedVolume = provides ? volumes.provide() : Optional.empty();
        Optional<Blocked> failedUpdate = liveUpdates.apply(seen, context);
        return seen.refusal()
                .filter(unused -> seen.live().isEmpty())
                .or(() -> failedVolume)
                .or(() -> failedUpdate)
                .or(() -> failedSync);
    }

    private Optional<Blocked> start(VmObservation seen, Context<VirtualMachine> context) {
        DataVolumeTemplates volumes = new DataVolumeTemplates(seen, context);
        Optional<Blocked> failedVolume = volumes.provide();
        if (!volumes.allowStart()) {
            return failedVolume;
        }
        String name = context.key().name();
        Metadata namesake = context.get(VMI, context.key())
                .map(VirtualMachineInstance::metadata)
                .orElse(null);
        if (namesake != null) {
            return namesake.isDeleting() || namesake.isControlledBy(seen.vm().metadata())
                    ? Optional.empty()
                    : Optional.of(Blocked.of(
                            VirtReasons.FAILED_CREATE, "VMI " + name + " exists and does not belong to this VM"));
        }
        return Blocked.attempt(VirtReasons.FAILED_CREATE, () -> {
            context.create(VMI, vmis.fresh(seen, StartRevision.store(seen.vm(), context)));
            context.record(Event.normal(VirtReasons.SUCCESSFUL_CREATE, "Started the VM: created VMI " + name));
        });
    }

    private static void stop(VmObservation seen, Context<VirtualMachine> context) {
        VirtualMachineInstance vmi = seen.vmi().orElseThrow();
        // An orphaning deletion of the VM may have removed the VMI's owner reference, and the cache not show that yet.
        DeleteOptions options = seen.vm().metadata().isDeleting()
                ? DeleteOptions.STANDARD.ifVersion(vmi.metadata().resourceVersion())
                : DeleteOptions.STANDARD;
        if (context.delete(VMI, vmi, options)) {
            context.record(Event.normal(
                    VirtReasons.SUCCESSFUL_DELETE,
                    "Stopped the VM: deleted VMI " + vmi.metadata().uid()));
        }
    }

    private void report(
            VmObservation before, VmObservation seen, Optional<Blocked> problem, Context<VirtualMachine> context) {
        if (RunAction.findsSurplus(seen)) {
            // A VMI from a timed-out create has appeared. Writing the status now would make it count as wanted.
            return;
        }
        problem.ifPresent(found -> found.announce(context, seen.vm().status().conditions()));
        VmStatus described = VmReport.of(before, seen, problem, liveUpdates.restartReason(seen));
        for (VmFeature feature : features) {
            described = feature.describeVm(
                    described, seen.vm().metadata(), seen.spec().spec(), context);
        }
        VmStatus status = described;
        context.update(vm -> vm.editStatus(stored -> status));
        if (StateChangeRequests.isDeclinedRestart(seen)) {
            context.record(Event.warning(
                    Refusal.REASON,
                    "Not restarted, since it could not be started again: "
                            + seen.refusal().orElseThrow().message()));
        }
        // The VMI's finalizer goes only after the VM's status has recorded how it ended.
        seen.vmi()
                .filter(VirtualMachineInstance::isFinal)
                .ifPresent(ended ->
                        context.updateMetadata(VMI, ended, metadata -> metadata.withoutFinalizer(VirtFinalizers.VM)));
    }
}
