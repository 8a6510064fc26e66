package io.windlass.virt.volumemigration;

import io.windlass.controller.Blocked;
import io.windlass.controller.Caches;
import io.windlass.kubevirt.core.MigratedVolume;
import io.windlass.kubevirt.core.PvcInfo;
import io.windlass.kubevirt.core.PvcUse;
import io.windlass.kubevirt.core.SpecList;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.core.VirtConditions;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.spec.Devices;
import io.windlass.resource.Metadata;
import io.windlass.virt.feature.Drift;
import io.windlass.virt.feature.LiveChange;
import io.windlass.virt.feature.LiveUpdate;
import io.windlass.virt.status.KnownPhrases;
import io.windlass.virt.status.SteadyConditions;
import io.windlass.virt.storage.Backing;
import io.windlass.virt.storage.PvcUsers;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Takes a VMI through a volume migration, or its cancellation, one write at a time. The workload updater makes the
 * migration.
 */
final class VolumeMove implements LiveUpdate {
    private static final String FAILURE = "VolumesUpdateError";
    private static final String DESTINATION_MISSING = "DestinationMissing";

    @Override
    public String failureReason() {
        return FAILURE;
    }

    @Override
    public boolean isDue(LiveChange change, boolean needsRestart) {
        return change.vmi().isRunning()
                && (!change.vmi().status().migratedVolumes().isEmpty()
                        || awaitsDestination(change.vmi())
                        || (change.vm().spec().migratesVolumes() && LiveUpdate.super.isDue(change, needsRestart)));
    }

    @Override
    public Drift settle(Drift drift, LiveChange change) {
        List<MigratedVolume> moves = Moves.between(change.vmi(), change.wanted());
        Drift rest = drift;
        for (PvcUse use : change.wanted().pvcUses()) {
            String name = use.volumeName();
            // The guest may have been moved to this PVC since its start.
            if (moves.stream().anyMatch(move -> move.volumeName().equals(name))
                    || (drift.started().has(SpecList.VOLUMES, name)
                            && change.actual().hasSame(SpecList.VOLUMES, name, change.wanted()))) {
                rest = change.vm().spec().migratesVolumes() || !use.hotplugged()
                        ? rest.settle(SpecList.VOLUMES, name)
                        : rest;
            }
        }
        if (moves.isEmpty() || !change.vmi().status().migratedVolumes().isEmpty()) {
            return rest;
        }
        if (!change.vm().spec().migratesVolumes()) {
            boolean isReplugged = moves.stream()
                    .allMatch(move -> change.wanted()
                            .pvcUse(move.volumeName())
                            .filter(PvcUse::hotplugged)
                            .isPresent());
            return isReplugged
                    ? rest
                    : rest.requireRestart("A volume names another PVC, which the guest gets when it is next started");
        }
        return refusal(moves, change).map(rest::requireRestart).orElse(rest);
    }

    private static Optional<String> refusal(List<MigratedVolume> moves, LiveChange change) {
        if (!change.config().rollsOutLive()) {
            return Optional.of("Volumes are not migrated, since the cluster's vmRolloutStrategy is not LiveUpdate");
        }
        Devices devices = change.actual().domain().devices();
        for (MigratedVolume move : moves) {
            boolean isPlainDisk = change.actual()
                            .pvcUse(move.volumeName())
                            .filter(use -> use.access() == PvcUse.Access.WRITES)
                            .isPresent()
                    && devices.disk(move.volumeName())
                            .filter(disk -> disk.lun() != null)
                            .isEmpty();
            if (!isPlainDisk) {
                return Optional.of(
                        "Volume " + move.volumeName() + " cannot be migrated, since it is shared, read-only or a LUN");
            }
        }
        return change.vmi()
                .status()
                .condition(VirtConditions.STORAGE_LIVE_MIGRATABLE)
                .filter(VirtCondition::isFalse)
                .map(condition -> "The guest's volumes cannot be migrated: " + condition.message());
    }

    @Override
    public VirtualMachineInstance apply(LiveChange change, Caches caches) {
        List<MigratedVolume> listed = change.vmi().status().migratedVolumes();
        List<MigratedVolume> moves = Moves.between(change.vmi(), change.wanted());
        if (listed.isEmpty()) {
            VirtualMachineInstance told = showingMissingDestination(moves, change, caches);
            // A pass that was due only for the condition must not begin a move, so removing it is a step of its own.
            return moves.isEmpty() || awaitsDestination(change.vmi()) || awaitsDestination(told)
                    ? told
                    : begin(moves, change, caches);
        }
        if (listed.stream().allMatch(move -> Moves.names(change.wanted(), move.volumeName(), move.source()))) {
            return cancel(listed, change);
        }
        if (!Set.copyOf(moves).equals(Set.copyOf(listed))) {
            throw Blocked.of(
                            FAILURE,
                            "The volumes changed during their migration. Let it finish, or cancel it by putting all the old PVCs back")
                    .exception();
        }
        return withCondition(
                withTemplatesVolumes(listed, change),
                VirtCondition.of(VirtConditions.VOLUMES_CHANGE, true, "", "The volumes are being migrated"),
                change);
    }

    @Override
    public Optional<Blocked> obstacle(LiveChange change) {
        return change.vmi()
                .status()
                .condition(VirtConditions.VOLUMES_CHANGE)
                .filter(condition -> condition.hasReason(DESTINATION_MISSING))
                .map(condition -> Blocked.of(FAILURE, "The volume migration waits. " + condition.message()));
    }

    private static boolean awaitsDestination(VirtualMachineInstance vmi) {
        return vmi.status().hasReason(VirtConditions.VOLUMES_CHANGE, DESTINATION_MISSING);
    }

    /** KubeVirt's clients look for this wait on the VMI. */
    private static VirtualMachineInstance showingMissingDestination(
            List<MigratedVolume> moves, LiveChange change, Caches caches) {
        VirtualMachineInstance vmi = change.vmi();
        Optional<Blocked> missing = moves.stream()
                .map(move -> move.destination().pvcName())
                .filter(pvc -> change.vm().spec().migratesVolumes()
                        && caches.get(Pvc.KIND, vmi.metadata().key().sibling(pvc))
                                .isEmpty())
                .findFirst()
                .map(pvc -> Blocked.of(DESTINATION_MISSING, KnownPhrases.missingDestination(pvc)));
        return missing.isEmpty() && !awaitsDestination(vmi)
                ? vmi
                : vmi.editStatus(status -> status.withConditions(SteadyConditions.show(
                        missing, status.conditions(), VirtConditions.VOLUMES_CHANGE, false, change.now())));
    }

    /**
     * The list comes first: virt-api lets only listed volumes change in the spec, and virt-handler copies only those.
     */
    private static VirtualMachineInstance begin(List<MigratedVolume> moves, LiveChange change, Caches caches) {
        change.requireNoMigration(FAILURE, "The volume migration");
        Metadata vmi = change.vmi().metadata();
        for (Backing stays : Backing.of(change.actual(), vmi.namespace(), caches)) {
            if (moves.stream()
                            .noneMatch(
                                    move -> move.volumeName().equals(stays.use().volumeName()))
                    && stays.pvc().filter(VolumeMove::isOnOneNode).isPresent()) {
                throw Blocked.of(
                                FAILURE,
                                "Volume " + stays.use().volumeName()
                                        + " is on a PVC that only one node can mount, so it must be migrated too")
                        .exception();
            }
        }
        List<MigratedVolume> described = moves.stream()
                .map(move -> new MigratedVolume(
                        move.volumeName(),
                        caches.get(Pvc.KIND, vmi.key().sibling(move.source().pvcName()))
                                .map(PvcInfo::of)
                                .orElse(move.source()),
                        PvcInfo.of(destination(move, change, caches))))
                .toList();
        return change.vmi().editStatus(status -> status.withMigratedVolumes(described));
    }

    private static boolean isOnOneNode(Pvc pvc) {
        return pvc.spec().accessModes().stream().noneMatch(mode -> mode.endsWith("Many"));
    }

    /** The copy overwrites the destination, so it must be no other disk: of another guest, or of this one. */
    private static Pvc destination(MigratedVolume move, LiveChange change, Caches caches) {
        PvcUse use = change.wanted().pvcUse(move.volumeName()).orElseThrow();
        Backing backing = Backing.of(use, change.vmi().metadata().namespace(), caches);
        if (backing.state() != Backing.State.READY) {
            throw Blocked.of(
                            FAILURE,
                            "The volume migration waits for PVC " + use.pvcName()
                                    + (backing.pvc().isEmpty()
                                            ? ", which does not exist"
                                            : ", whose DataVolume has not finished"))
                    .exception();
        }
        if (PvcUsers.rivals(change.vmi().metadata(), use, caches).stream().anyMatch(other -> !other.isFinal())
                || change.actual().pvcUses().stream()
                        .anyMatch(own -> own.pvcName().equals(use.pvcName()))) {
            throw Blocked.of(
                            FAILURE,
                            "PVC " + use.pvcName() + " is a disk of a VMI, and the volume migration would overwrite it")
                    .retried()
                    .exception();
        }
        return backing.pvc().orElseThrow();
    }

    /** The condition goes first, which calls the migration off. The old PVCs come back only once that has ended. */
    private static VirtualMachineInstance cancel(List<MigratedVolume> listed, LiveChange change) {
        VirtualMachineInstance vmi = change.vmi();
        VirtualMachineInstance calledOff = withCondition(
                vmi,
                VirtCondition.of(
                        VirtConditions.VOLUMES_CHANGE,
                        false,
                        "VolumesChangeCancellation",
                        "The volume migration was cancelled"),
                change);
        if (!calledOff.equals(vmi) || change.migrating()) {
            return calledOff;
        }
        VirtualMachineInstance restored = withTemplatesVolumes(listed, change);
        return restored.equals(vmi) ? vmi.editStatus(status -> status.withMigratedVolumes(List.of())) : restored;
    }

    private static VirtualMachineInstance withTemplatesVolumes(List<MigratedVolume> listed, LiveChange change) {
        VirtualMachineInstance vmi = change.vmi();
        for (MigratedVolume move : listed) {
            vmi = vmi.editSpec(spec -> spec.withEntryOf(SpecList.VOLUMES, move.volumeName(), change.wanted()));
        }
        return vmi;
    }

    private static VirtualMachineInstance withCondition(
            VirtualMachineInstance vmi, VirtCondition condition, LiveChange change) {
        return vmi.editStatus(
                status -> status.withConditions(SteadyConditions.set(status.conditions(), condition, change.now())));
    }
}
