package io.windlass.virt.hotplug;

import io.windlass.cache.Index;
import io.windlass.controller.Caches;
import io.windlass.controller.ControllerBuilder;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.core.PvcUse;
import io.windlass.kubevirt.core.VirtReasons;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VolumeStatus;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.pods.LauncherPod;
import io.windlass.virt.storage.Backing;
import io.windlass.virt.storage.PvcUsers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One launcher pod of a VMI, with the volumes that it is to have and the attachment pods that it has.
 *
 * @param isCurrent whether the guest is in this launcher, or is to start in it
 * @param temporaryPods those that only get a WaitForFirstConsumer PVC bound on the launcher's node
 */
record AttachmentObservation(
        VirtualMachineInstance vmi,
        LauncherPod launcher,
        boolean isCurrent,
        List<HotplugVolume> volumes,
        List<AttachmentPod> pods,
        List<AttachmentPod> temporaryPods) {
    private static final Kind<VirtualMachineInstance> VMI = VirtualMachineInstance.KIND;

    private static final Index<VirtualMachineInstance> BY_PVC = Backing.users(
            VMI,
            "hotplugged-pvcs",
            vmi -> vmi.spec().pvcUses().stream()
                    .filter(PvcUse::hotplugged)
                    .map(PvcUse::pvcName)
                    .toList());

    /** VMIs whose hot-plugged volume waits for another guest to let go of its PVC. */
    private static final Index<VirtualMachineInstance> WAITING = Index.by(
            VMI,
            "hotplug-waiters",
            vmi -> vmi.status().volumes().stream()
                            .anyMatch(volume -> volume.reason().equals(VirtReasons.VOLUME_IN_USE))
                    ? vmi.metadata().namespace()
                    : "");

    /** Lets a controller of VMIs call {@link #of}, and wakes it when the result may have changed. */
    static void declare(ControllerBuilder<VirtualMachineInstance> controller) {
        PvcUsers.declare(controller);
        controller
                .index(AttachmentPod.BY_LAUNCHER)
                .index(WAITING)
                .watches(AttachmentPod.KIND, AttachmentObservation::vmisOf);
        Backing.watch(controller, BY_PVC);
    }

    private static List<ObjectKey> vmisOf(AttachmentPod pod, Caches caches) {
        ObjectKey key = pod.metadata().key();
        Optional<ObjectKey> own = pod.launcher()
                .flatMap(launcher -> caches.get(LauncherPod.KIND, key.sibling(launcher.name())))
                .flatMap(launcher -> launcher.metadata().controller())
                .map(vmi -> key.sibling(vmi.name()));
        List<ObjectKey> keys = new ArrayList<>();
        own.ifPresent(keys::add);
        for (JsonObject waiting : caches.byIndex(WAITING, key.namespace(), VMI.raw())) {
            keys.add(ObjectKey.of(waiting));
        }
        return keys;
    }

    /** Returns whether the VMI has hot-plugged volumes, or has had until lately. */
    static boolean concerns(VirtualMachineInstance vmi) {
        return vmi.spec().pvcUses().stream().anyMatch(PvcUse::hotplugged)
                || vmi.status().volumes().stream().anyMatch(VolumeStatus::isHotplugged);
    }

    static AttachmentObservation of(VirtualMachineInstance vmi, LauncherPod launcher, Caches caches) {
        boolean isCurrent = LauncherPod.current(vmi, LauncherPod.allOf(vmi, caches))
                .map(pod -> pod.name().equals(launcher.name()))
                .orElse(true);
        List<AttachmentPod> pods = AttachmentPod.allOf(launcher, caches);
        List<HotplugVolume> volumes = new ArrayList<>();
        for (PvcUse named : vmi.spec().pvcUses()) {
            if (named.hotplugged()) {
                PvcUse use = isCurrent ? asAttached(named, vmi, pods) : named;
                Backing backing = Backing.of(use, vmi.metadata().namespace(), caches);
                volumes.add(
                        holds(pods, use)
                                ? new HotplugVolume(backing, Optional.empty())
                                : HotplugVolume.judge(backing, rival(vmi, use, caches)));
            }
        }
        List<AttachmentPod> temporary = caches
                .byIndex(AttachmentPod.BY_LAUNCHER, launcher.metadata().uid())
                .stream()
                .filter(AttachmentPod::isTemporary)
                .toList();
        return new AttachmentObservation(vmi, launcher, isCurrent, volumes, pods, temporary);
    }

    /** During a volume migration the spec names the destination, but the running guest stays on the PVC that it has. */
    private static PvcUse asAttached(PvcUse use, VirtualMachineInstance vmi, List<AttachmentPod> pods) {
        Optional<String> source = vmi.status().migratedVolumes().stream()
                .filter(volume -> volume.volumeName().equals(use.volumeName()))
                .findFirst()
                .map(volume -> volume.source().pvcName());
        boolean isInUse = source.isPresent()
                || vmi.status()
                        .volume(use.volumeName())
                        .filter(VolumeStatus::isHeldByGuest)
                        .isPresent();
        return pods.stream()
                .flatMap(pod -> Stream.ofNullable(pod.pvcs().get(use.volumeName())))
                .findFirst()
                .filter(unused -> isInUse)
                .or(() -> source)
                .filter(pvc -> !pvc.equals(use.pvcName()))
                .map(pvc -> new PvcUse(use.volumeName(), pvc, PvcUse.Via.PVC, use.access(), true))
                .orElse(use);
    }

    private static boolean holds(List<AttachmentPod> pods, PvcUse use) {
        return pods.stream().anyMatch(pod -> use.pvcName().equals(pod.pvcs().get(use.volumeName())));
    }

    /** A VMI that merely names the PVC is no rival, or two that hot-plug one PVC would wait for each other. */
    private static Optional<String> rival(VirtualMachineInstance vmi, PvcUse use, Caches caches) {
        return PvcUsers.rivals(vmi.metadata(), use, caches).stream()
                .filter(other -> LauncherPod.allOf(other, caches).stream()
                        .filter(LauncherPod::mayHoldGuest)
                        .anyMatch(pod -> pod.pod().pvcNames().contains(use.pvcName())
                                || AttachmentPod.allOf(pod, caches).stream()
                                        .anyMatch(attached -> attached.pvcs().containsValue(use.pvcName()))))
                .map(other -> other.metadata().name())
                .findFirst();
    }

    /** Returns the volumes that can be attached now. One that cannot holds up no other. */
    List<HotplugVolume> attachable() {
        return volumes.stream().filter(volume -> volume.obstacle().isEmpty()).toList();
    }

    Map<String, String> wantedPvcs() {
        return attachable().stream()
                .collect(Collectors.toMap(
                        HotplugVolume::name, HotplugVolume::pvcName, (first, second) -> first, TreeMap::new));
    }

    boolean isHeldByGuest(String volume) {
        return isCurrent
                && vmi.status()
                        .volume(volume)
                        .filter(VolumeStatus::isHeldByGuest)
                        .isPresent();
    }
}
