package io.windlass.virt.hotplug;

import io.windlass.controller.Blocked;
import io.windlass.controller.Caches;
import io.windlass.kubevirt.core.PvcUse;
import io.windlass.kubevirt.core.SpecList;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiSpec;
import io.windlass.virt.feature.Drift;
import io.windlass.virt.feature.LiveChange;
import io.windlass.virt.feature.LiveUpdate;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Mirrors a template's hot-pluggable volumes, and their disks, on its running VMI. */
final class TemplateVolumes implements LiveUpdate {
    @Override
    public String failureReason() {
        return Hotplug.FAILURE;
    }

    @Override
    public boolean isDue(LiveChange change, boolean needsRestart) {
        return change.vmi().status().phase().isHandedOver()
                && (change.templateHasChanged() || AttachmentObservation.concerns(change.vmi()));
    }

    @Override
    public Drift settle(Drift drift, LiveChange change) {
        Drift rest = drift;
        for (String name : pluggableIn(drift.started(), change.wanted())) {
            boolean arrives = change.config().hotplugsByTemplate()
                    || change.actual().hasSame(SpecList.VOLUMES, name, change.wanted());
            boolean moves = isMove(name, change);
            if (arrives || moves) {
                // A move settles its own volume, but not the disk that was plugged with it.
                rest = moves ? rest : rest.settle(SpecList.VOLUMES, name);
                // A CD-ROM drive cannot be plugged or unplugged, only its medium.
                boolean diskComesOrGoes = drift.started().has(SpecList.DISKS, name)
                        != change.wanted().has(SpecList.DISKS, name);
                rest = diskComesOrGoes && !isCdrom(name, drift.started()) && !isCdrom(name, change.wanted())
                        ? rest.settle(SpecList.DISKS, name)
                        : rest;
            }
        }
        return rest;
    }

    @Override
    public VirtualMachineInstance apply(LiveChange change, Caches caches) {
        if (!change.config().hotplugsByTemplate()
                || !change.templateHasChanged()
                || !change.vmi().isRunning()) {
            return change.vmi();
        }
        VmiSpec next = change.actual();
        for (String name : pluggableIn(change.actual(), change.wanted())) {
            next = isMove(name, change) ? next : oneStep(name, next, change);
        }
        if (!next.equals(change.actual())) {
            change.requireNoMigration(Hotplug.FAILURE, "The change of hot-plugged volumes");
        }
        return new VirtualMachineInstance(
                change.vmi().metadata(), next, change.vmi().status());
    }

    /**
     * virt-api rejects a change in place, so a changed volume is removed, and added again once its status entry has
     * gone.
     */
    private static VmiSpec oneStep(String name, VmiSpec spec, LiveChange change) {
        VmiSpec wanted = change.wanted();
        if (spec.hasSame(SpecList.VOLUMES, name, wanted)) {
            return spec;
        }
        if (spec.has(SpecList.VOLUMES, name)) {
            VmiSpec without = spec.without(SpecList.VOLUMES, name);
            return isCdrom(name, spec) ? without : without.without(SpecList.DISKS, name);
        }
        if (change.vmi().status().volume(name).isPresent() || isCdrom(name, wanted) != isCdrom(name, spec)) {
            return spec;
        }
        VmiSpec added = spec.withEntryOf(SpecList.VOLUMES, name, wanted);
        return spec.has(SpecList.DISKS, name)
                ? added
                : added.withEntryOf(SpecList.DISKS, name, wanted.withDefaultDisks());
    }

    @Override
    public Optional<Blocked> obstacle(LiveChange change) {
        return change.vmi().status().volumes().stream()
                .filter(volume -> HotplugVolume.TROUBLES.contains(volume.reason()))
                .findFirst()
                .map(volume -> Blocked.of(
                        Hotplug.FAILURE, "Volume " + volume.name() + " is not plugged: " + volume.message()));
    }

    /** Returns the volumes that are hot-pluggable on one side, and hot-pluggable or absent on the other. */
    private static List<String> pluggableIn(VmiSpec one, VmiSpec other) {
        return Stream.of(one, other)
                .flatMap(spec -> spec.pvcUses().stream())
                .map(PvcUse::volumeName)
                .distinct()
                .filter(name -> Stream.of(one, other)
                        .allMatch(spec -> spec.pvcUse(name)
                                .map(use -> use.hotplugged() && use.isDirect())
                                .orElse(!spec.has(SpecList.VOLUMES, name))))
                .toList();
    }

    /** Returns whether the volume's change of PVC is a volume migration's business. A change of medium never is. */
    private static boolean isMove(String name, LiveChange change) {
        return change.vmi().status().migratedVolumes().stream()
                        .anyMatch(volume -> volume.volumeName().equals(name))
                || (change.vm().spec().migratesVolumes()
                        && change.actual()
                                .pvcUse(name)
                                .filter(use -> change.wanted()
                                        .pvcUse(name)
                                        .filter(use::movesTo)
                                        .isPresent())
                                .isPresent());
    }

    private static boolean isCdrom(String name, VmiSpec spec) {
        return spec.domain()
                .devices()
                .disk(name)
                .filter(disk -> disk.cdrom() != null)
                .isPresent();
    }
}
