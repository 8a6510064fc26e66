package io.windlass.virt.vmi;

import io.windlass.cache.Index;
import io.windlass.controller.Blocked;
import io.windlass.controller.Caches;
import io.windlass.controller.Context;
import io.windlass.controller.ControllerBuilder;
import io.windlass.kubevirt.core.PvcUse;
import io.windlass.kubevirt.core.VirtConditions;
import io.windlass.kubevirt.core.VirtReasons;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiPhase;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.pods.LauncherPod;
import io.windlass.virt.storage.Backing;
import io.windlass.virt.storage.PvcUsers;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The one rule for booting from a disk: every PVC of the VMI is whole, and no other guest can write to it or would have
 * it written under its feet. It is asked before the launcher pod is made, and again before the hand-over to
 * virt-handler, because caches lag and two workers can make two pods at once.
 */
final class BootGuard {
    private static final Kind<VirtualMachineInstance> VMI = VirtualMachineInstance.KIND;

    private static final Comparator<Metadata> OLDEST_FIRST =
            Comparator.comparing(Metadata::creationTimestamp).thenComparing(Metadata::name);

    private static final Index<VirtualMachineInstance> WAITING = new Index<>(
            VMI,
            "pvc-waiters",
            vmi -> vmi.status().hasReason(VirtConditions.SYNCHRONIZED, VirtReasons.VOLUME_IN_USE)
                    ? PvcUsers.keysOf(vmi, use -> true)
                    : List.of());

    /** Pods that may have outlived their VMI. {@link StrayPods} deletes any that still names one. */
    private static final Index<LauncherPod> LEAVING = new Index<>(
            LauncherPod.KIND,
            "leaving-pvc-users",
            pod -> pod.isLauncher()
                            && (pod.metadata().isDeleting()
                                    || pod.metadata().controller().isEmpty())
                            && pod.mayHoldGuest()
                    ? pvcKeys(pod)
                    : List.of());

    /** What the rule says of a VMI. */
    sealed interface Verdict {

        default Optional<Blocked> obstacle() {
            return Optional.empty();
        }

        record Clear() implements Verdict {}

        /** No pod is made, and one that exists is not handed over. */
        record Wait(Blocked problem) implements Verdict {
            @Override
            public Optional<Blocked> obstacle() {
                return Optional.of(problem);
            }
        }

        /** Its pod is deleted, since it would hold up the PVC's helper or the VMI that came first. */
        record Yield(Blocked problem) implements Verdict {
            @Override
            public Optional<Blocked> obstacle() {
                return Optional.of(problem);
            }
        }
    }

    private BootGuard() {}

    static void declare(ControllerBuilder<VirtualMachineInstance> controller) {
        PvcUsers.declare(controller);
        controller
                .index(WAITING)
                .index(LEAVING)
                .watches(VMI, (vmi, caches) -> waitingFor(PvcUsers.keysOf(vmi, use -> true), caches))
                .watches(LauncherPod.KIND, (pod, caches) -> waitingFor(pvcKeys(pod), caches));
    }

    /** Returns the state of the PVC that holds the VMI up most. A launcher pod needs {@code READY}. */
    static Backing.State contents(List<Backing> backings) {
        return backings.stream()
                .map(Backing::state)
                .max(Comparator.naturalOrder())
                .orElse(Backing.State.READY);
    }

    static Verdict judge(
            VirtualMachineInstance vmi, List<LauncherPod> pods, List<Backing> backings, Context<?> context) {
        VmiPhase phase = vmi.status().phase();
        if (vmi.metadata().isDeleting() || !(phase.isUnprocessed() || phase == VmiPhase.SCHEDULING)) {
            return new Verdict.Clear();
        }
        Optional<LauncherPod> own =
                pods.stream().filter(LauncherPod::mayHoldGuest).findFirst();
        boolean handingOver =
                phase == VmiPhase.SCHEDULING && own.filter(LauncherPod::isUp).isPresent();
        for (Backing backing : backings) {
            ObjectKey pvc = vmi.metadata().key().sibling(backing.use().pvcName());
            Optional<Verdict> objection = rival(vmi.metadata(), own.isPresent(), backing.use(), context);
            if (objection.isPresent()) {
                return objection.get();
            }
            if (handingOver && backing.isUnfitOnServer(pvc.namespace(), context.client())) {
                return new Verdict.Yield(Blocked.of(
                        VirtReasons.VOLUME_NOT_FILLED, "PVC " + pvc + " was replaced, and is not filled yet"));
            }
        }
        return new Verdict.Clear();
    }

    private static Optional<Verdict> rival(Metadata self, boolean hasPod, PvcUse use, Caches caches) {
        ObjectKey pvc = self.key().sibling(use.pvcName());
        Optional<Verdict> waiting = Optional.empty();
        for (VirtualMachineInstance other : PvcUsers.rivals(self, use, caches)) {
            boolean older = OLDEST_FIRST.compare(other.metadata(), self) < 0;
            boolean holdsPod = LauncherPod.allOf(other, caches).stream().anyMatch(LauncherPod::mayHoldGuest);
            boolean queued =
                    other.status().phase().isUnprocessed() && !other.metadata().isDeleting();
            Blocked problem = inUse(pvc, "VMI " + other.metadata().name());
            if (holdsPod && hasPod && (older || other.status().phase().isHandedOver())) {
                return Optional.of(new Verdict.Yield(problem));
            }
            if (holdsPod || (!hasPod && older && queued)) {
                waiting = waiting.or(() -> Optional.of(new Verdict.Wait(problem)));
            }
        }
        // Nothing says how a pod without a VMI uses the PVC, so it counts as a writer.
        return waiting.or(() -> caches.byIndex(LEAVING, pvc.toString()).stream()
                .filter(pod -> !hasVmi(pod, caches))
                .findFirst()
                .map(pod -> new Verdict.Wait(inUse(pvc, "pod " + pod.name()))));
    }

    private static boolean hasVmi(LauncherPod pod, Caches caches) {
        return pod.metadata()
                .controller()
                .flatMap(owner -> caches.get(VMI.raw(), pod.metadata().key().sibling(owner.name())))
                .filter(vmi -> pod.metadata().isControlledBy(Metadata.of(vmi)))
                .isPresent();
    }

    private static Blocked inUse(ObjectKey pvc, String user) {
        return Blocked.of(
                VirtReasons.VOLUME_IN_USE,
                "Waiting for " + user + " to stop using PVC " + pvc
                        + ". Guests may use one PVC together only as a shareable or read-only disk");
    }

    private static List<ObjectKey> waitingFor(List<String> pvcs, Caches caches) {
        return pvcs.stream()
                .flatMap(pvc -> caches.byIndex(WAITING, pvc, VMI.raw()).stream())
                .map(ObjectKey::of)
                .toList();
    }

    private static List<String> pvcKeys(LauncherPod pod) {
        return pod.pod().pvcNames().stream()
                .map(name -> pod.metadata().key().sibling(name).toString())
                .distinct()
                .toList();
    }
}
