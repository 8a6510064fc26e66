package io.windlass.virt.update;

import com.google.common.primitives.Ints;
import io.windlass.controller.Caches;
import io.windlass.controller.Context;
import io.windlass.events.Event;
import io.windlass.kubevirt.core.MigrationNames;
import io.windlass.kubevirt.core.MigrationPriority;
import io.windlass.kubevirt.core.VirtConditions;
import io.windlass.kubevirt.core.VirtLabels;
import io.windlass.kubevirt.core.VirtReasons;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiMigration;
import io.windlass.resource.Metadata;
import io.windlass.resource.Names;
import io.windlass.resource.OwnerReference;
import io.windlass.virt.pods.LauncherPod;
import java.util.List;

/** One VMI that may need a new pod, with its migrations and pods. */
record UpdateObservation(VirtualMachineInstance vmi, List<VmiMigration> migrations, List<LauncherPod> pods) {
    private static final String VOLUME_LABEL = "kubevirt.io/volume-update-migration";
    private static final int LONGEST_LABEL = 63;
    private static final List<String> LIVE_CHANGES = List.of(
            VirtConditions.CPU_CHANGE,
            VirtConditions.MEMORY_CHANGE,
            VirtConditions.MIGRATION_REQUIRED,
            VirtConditions.VOLUMES_CHANGE);

    static UpdateObservation of(VirtualMachineInstance vmi, Caches caches) {
        return new UpdateObservation(
                vmi,
                caches.byIndex(VmiMigration.BY_VMI, vmi.metadata().key().toString()).stream()
                        .filter(migration -> migration.isFor(vmi.metadata()))
                        .toList(),
                LauncherPod.allOf(vmi, caches));
    }

    static boolean hasLiveChange(VirtualMachineInstance vmi) {
        return vmi.isRunning() && LIVE_CHANGES.stream().anyMatch(vmi.status()::is);
    }

    static boolean isOutdated(VirtualMachineInstance vmi) {
        return vmi.metadata().label(VirtLabels.OUTDATED_LAUNCHER_IMAGE).isPresent() && vmi.isRunning();
    }

    /** A guest on PVCs of one node cannot migrate, except by moving those. */
    boolean canMigrate() {
        return vmi.status().is(VirtConditions.LIVE_MIGRATABLE) || movesVolumes();
    }

    /**
     * Returns whether the VMI is not on hold, no migration is under way, and none has left a pod behind. One that is
     * about to go would free its name.
     */
    boolean isAtRest() {
        return !isOnHold()
                && !vmi.isMigrating()
                && migrations.stream()
                        .allMatch(migration ->
                                migration.isFinal() && !migration.metadata().isDeleting())
                && pods.stream().filter(pod -> !pod.isFinished()).count() <= 1;
    }

    /** Returns the updates whose cause has gone before the guest ran on their target. */
    List<VmiMigration> calledOff() {
        return migrations.stream()
                .filter(migration -> migration
                                .metadata()
                                .annotation(MigrationNames.WORKLOAD_UPDATE)
                                .isPresent()
                        && !migration.isFinal())
                .filter(migration -> isOnHold()
                        || (migration.metadata().label(VOLUME_LABEL).isPresent()
                                ? !movesVolumes()
                                : !hasLiveChange(vmi) && !isOutdated(vmi)))
                .filter(migration -> vmi.status()
                        .migrationState()
                        .filter(state -> state.migrationUid()
                                        .equals(migration.metadata().uid())
                                && (state.targetNodeDomainReadyTimestamp().isPresent() || state.completed()))
                        .isEmpty())
                .toList();
    }

    /** Returns whether the VMI's annotation calls off its updates. */
    private boolean isOnHold() {
        return vmi.metadata().annotation(MigrationNames.ABORT_WORKLOAD_UPDATE).isPresent();
    }

    /** Makes the next attempt. Every leader works out the same number, and so the same name. */
    void migrate(Context<?> context) {
        Metadata own = vmi.metadata();
        String attempt = Integer.toString(1
                + migrations.stream()
                        .flatMap(migration ->
                                migration
                                        .metadata()
                                        .annotation(MigrationNames.UPDATE_ATTEMPT)
                                        .map(Ints::tryParse)
                                        .stream())
                        .max(Integer::compare)
                        .orElse(0));
        Metadata metadata = Metadata.named(
                        own.namespace(), Names.derived("kubevirt-workload-update", own.uid(), attempt))
                .withOwner(OwnerReference.controlling(VirtualMachineInstance.KIND, own))
                .withAnnotation(MigrationNames.WORKLOAD_UPDATE, "")
                .withAnnotation(MigrationNames.UPDATE_ATTEMPT, attempt)
                .withLabel(
                        VOLUME_LABEL,
                        !movesVolumes() ? null : own.name().length() <= LONGEST_LABEL ? own.name() : own.uid());
        context.create(
                VmiMigration.KIND,
                VmiMigration.of(
                        metadata,
                        own.name(),
                        hasLiveChange(vmi) ? MigrationPriority.USER_TRIGGERED : MigrationPriority.SYSTEM_CRITICAL));
        context.record(
                VirtualMachineInstance.KIND,
                vmi,
                Event.normal(
                        VirtReasons.SUCCESSFUL_CREATE,
                        "Created Migration " + metadata.name() + " to update the guest"));
    }

    private boolean movesVolumes() {
        return vmi.status().is(VirtConditions.VOLUMES_CHANGE);
    }
}
