package io.windlass.virt.hotplug;

import io.windlass.controller.Caches;
import io.windlass.controller.Context;
import io.windlass.controller.ControllerBuilder;
import io.windlass.controller.Manager;
import io.windlass.kubevirt.cdi.CdiConfig;
import io.windlass.kubevirt.core.MigrationNames;
import io.windlass.kubevirt.core.PvcUse;
import io.windlass.kubevirt.core.VirtAnnotations;
import io.windlass.kubevirt.core.VirtualMachine;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiMigration;
import io.windlass.kubevirt.core.VmiStatus;
import io.windlass.virt.config.ClusterConfig;
import io.windlass.virt.config.ConfigSource;
import io.windlass.virt.feature.LiveUpdate;
import io.windlass.virt.feature.MigrationCheck;
import io.windlass.virt.feature.MigrationFeature;
import io.windlass.virt.feature.VmFeature;
import io.windlass.virt.feature.VmiFeature;
import io.windlass.virt.launcher.draft.LauncherOptions;
import io.windlass.virt.pods.LauncherPod;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Joins volume hot-plug to the main controllers. */
public final class Hotplug implements VmFeature, VmiFeature, MigrationFeature {
    static final String FAILURE = "HotPlugVolumeError";

    @Override
    public void register(Manager manager, ConfigSource config, LauncherOptions launcher) {
        AttachmentController.register(manager, config, launcher);
        MemoryDumpController.register(manager);
    }

    @Override
    public List<LiveUpdate> liveUpdates() {
        return List.of(new TemplateVolumes(), new RequestedVolumes());
    }

    @Override
    public VirtualMachine editVm(VirtualMachine vm, Optional<VirtualMachineInstance> vmi, Instant now) {
        return RequestedVolumes.foldIntoTemplate(vm, vmi);
    }

    @Override
    public void declareOnVmis(ControllerBuilder<VirtualMachineInstance> controller) {
        AttachmentObservation.declare(controller);
    }

    @Override
    public VmiStatus describeVmi(VirtualMachineInstance vmi, LauncherPod pod, Caches caches, Instant now) {
        return AttachmentObservation.concerns(vmi)
                ? HotplugStatuses.of(
                        vmi.status(),
                        AttachmentObservation.of(vmi, pod, caches),
                        caches.get(CdiConfig.KIND, CdiConfig.KEY))
                : vmi.status();
    }

    @Override
    public void declareOnMigrations(ControllerBuilder<VmiMigration> controller) {
        controller
                .index(AttachmentPod.BY_LAUNCHER)
                .watches(
                        AttachmentPod.KIND,
                        (pod, caches) -> pod
                                .metadata()
                                .annotation(VirtAnnotations.MIGRATION_JOB_NAME)
                                .map(pod.metadata().key()::sibling)
                                .stream()
                                .toList());
    }

    @Override
    public MigrationCheck beforeTarget(VmiMigration migration, VirtualMachineInstance vmi, ClusterConfig config) {
        Instant deadline = migration
                .metadata()
                .creationTimestamp()
                .plus(config.migrations().utilityVolumesTimeout());
        return vmi.spec().pvcUses().stream().anyMatch(use -> use.via() == PvcUse.Via.UTILITY)
                ? new MigrationCheck.Wait(
                        MigrationNames.BLOCKED_BY_UTILITY_VOLUMES,
                        "UtilityVolumeMigrationPending",
                        "The VMI has utility volumes, which cannot follow it to another node",
                        deadline)
                : MigrationCheck.CLEAR;
    }

    @Override
    public MigrationCheck beforeHandOver(VirtualMachineInstance vmi, LauncherPod target, Caches caches) {
        Map<String, String> needed = vmi.spec().pvcUses().stream()
                .filter(PvcUse::hotplugged)
                .collect(Collectors.toMap(PvcUse::volumeName, PvcUse::pvcName, (first, second) -> first));
        if (needed.isEmpty()) {
            return MigrationCheck.CLEAR;
        }
        AttachmentPod pod =
                AttachmentPod.allOf(target, caches).stream().findFirst().orElse(null);
        if (pod != null && (pod.isDown() || !pod.pvcs().equals(needed))) {
            return new MigrationCheck.Fail(
                    pod.isDown()
                            ? "The target's attachment pod is down"
                            : "The VMI's hot-plugged volumes changed while the target was prepared");
        }
        return pod != null && pod.isReady()
                ? MigrationCheck.CLEAR
                : MigrationCheck.Wait.forTarget("The target's attachment pod did not become ready in time");
    }

    @Override
    public VirtualMachineInstance atHandOver(
            VirtualMachineInstance vmi, LauncherPod target, ClusterConfig config, Context<?> context) {
        return AttachmentPod.allOf(target, context).stream()
                .findFirst()
                .map(pod -> vmi.editStatus(status -> status.withMigrationState(status.migrationState()
                        .orElseThrow()
                        .withTargetAttachmentPod(pod.metadata().uid()))))
                .orElse(vmi);
    }
}
