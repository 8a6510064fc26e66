package io.windlass.virt.state;

import com.google.common.base.Splitter;
import io.windlass.cache.Index;
import io.windlass.controller.Caches;
import io.windlass.kubevirt.core.VirtualMachine;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.spec.Domain;
import io.windlass.resource.Metadata;
import io.windlass.resource.Names;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.OwnerReference;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Finds and describes the PVCs that hold guests' TPM and EFI state. */
final class StatePvcs {
    /** The label of a VMI's state PVC. Its value is the VMI's name. */
    static final String STATE_FOR = "persistent-state-for";

    /** The label that a migration's target PVC has instead, until the guest has arrived. */
    static final String MIGRATION_NAME = "kubevirt.io/migrationName";

    /** On a target PVC: {@code <VMI name>/<migration UID>/<source PVC's UID>}. A copy of it matches no UID. */
    static final String TAKES_OVER = "windlass.io/state-takes-over";

    /** On a target PVC, before the hand-over: from then on it may hold the only good state. */
    static final String MAY_HOLD_STATE = "windlass.io/may-hold-state";

    private static final String PREFIX = STATE_FOR + "-";

    static final Index<Pvc> CURRENT = Index.by(
            Pvc.KIND,
            "state-for",
            pvc -> pvc.metadata()
                    .label(STATE_FOR)
                    .map(vmi -> pvc.key().sibling(vmi).toString())
                    .orElse(""));

    /** The target PVCs that are neither promoted nor deleted yet, by the key of their VMI. */
    static final Index<Pvc> UNDECIDED = Index.by(
            Pvc.KIND,
            "state-target-for",
            pvc -> vmiOfTarget(pvc).map(ObjectKey::toString).orElse(""));

    /** What a target PVC was made for. */
    record Origin(String vmiName, String migrationUid, String sourceUid) {
        static Optional<Origin> of(Pvc pvc) {
            List<String> parts = Splitter.on('/').splitToList(pvc.annotation(TAKES_OVER));
            return parts.size() == 3
                    ? Optional.of(new Origin(parts.get(0), parts.get(1), parts.get(2)))
                    : Optional.empty();
        }

        String text() {
            return String.join("/", vmiName, migrationUid, sourceUid);
        }
    }

    private StatePvcs() {}

    static boolean areNeededBy(Domain domain) {
        return domain.devices().hasPersistentTpm() || domain.hasPersistentEfi();
    }

    /**
     * KubeVirt's own controller leaves no annotation, but names the PVC {@code persistent-state-for-<VMI>-<suffix>}.
     */
    static Optional<ObjectKey> vmiOfTarget(Pvc pvc) {
        if (pvc.metadata().label(MIGRATION_NAME).isEmpty()
                || pvc.metadata().isDeleting()
                || !pvc.name().startsWith(PREFIX)) {
            return Optional.empty();
        }
        String named = pvc.name()
                .substring(PREFIX.length(), Math.max(PREFIX.length(), pvc.name().lastIndexOf('-')));
        return Optional.of(pvc.key().sibling(Origin.of(pvc).map(Origin::vmiName).orElse(named)));
    }

    /**
     * Returns the VMI's state PVC: one with its label, or else one with the name that old releases of KubeVirt used.
     */
    static Optional<Pvc> find(Metadata vmi, List<Pvc> labelled, Function<String, Optional<Pvc>> byName) {
        return choose(labelled.stream().filter(pvc -> isUsableBy(vmi, pvc)).toList(), firstName(vmi))
                .or(() -> byName.apply(PREFIX + vmi.name()).filter(pvc -> isUsableBy(vmi, pvc)));
    }

    static Optional<Pvc> find(Metadata vmi, Caches caches) {
        return find(
                vmi,
                caches.byIndex(CURRENT, vmi.key().toString()),
                name -> caches.get(Pvc.KIND, vmi.key().sibling(name)));
    }

    /**
     * Two have the label between a target's promotion and its source's deletion, or if the creation of the first lands
     * again after a migration has replaced it. The later one in the line of migrations is right.
     */
    private static Optional<Pvc> choose(List<Pvc> candidates, String firstName) {
        Set<String> replaced = candidates.stream()
                .flatMap(pvc -> Origin.of(pvc).stream())
                .map(Origin::sourceUid)
                .collect(Collectors.toSet());
        return candidates.stream()
                .filter(pvc -> !replaced.contains(pvc.uid()))
                .max(Comparator.comparing((Pvc pvc) -> !pvc.name().equals(firstName))
                        .thenComparing(pvc -> pvc.metadata().creationTimestamp()));
    }

    /** One that belongs to another UID is a deleted namesake's, and about to be collected. */
    private static boolean isUsableBy(Metadata vmi, Pvc pvc) {
        String owner = ownerOf(vmi).uid();
        return !pvc.metadata().isDeleting()
                && pvc.metadata().owners().stream()
                        .filter(reference ->
                                reference.is(VirtualMachine.KIND) || reference.is(VirtualMachineInstance.KIND))
                        .allMatch(reference ->
                                reference.uid().equals(owner) || reference.uid().equals(vmi.uid()));
    }

    /** The state outlasts a VM's VMIs. */
    static OwnerReference ownerOf(Metadata vmi) {
        return vmi.controller()
                .filter(owner -> owner.is(VirtualMachine.KIND))
                .orElseGet(() -> OwnerReference.controlling(VirtualMachineInstance.KIND, vmi));
    }

    static String firstName(Metadata vmi) {
        return Names.derived(PREFIX + vmi.name(), ownerOf(vmi).uid());
    }

    /** Returns whether the PVC is as it is created for a VM's first start: labelled, under that name, and empty. */
    static boolean isFirst(Pvc pvc) {
        Optional<String> vmi = pvc.metadata().label(STATE_FOR);
        return vmi.isPresent()
                && pvc.spec().source().isEmpty()
                && pvc.metadata().owners().stream()
                        .anyMatch(owner -> pvc.name().equals(Names.derived(PREFIX + vmi.get(), owner.uid())));
    }

    /** Returns whether a migration had made {@code successor}, from another PVC, by the time that {@code first} was created. */
    static boolean cameAfter(Pvc first, Pvc successor) {
        return Origin.of(successor)
                        .filter(origin -> !origin.sourceUid().equals(first.uid()))
                        .isPresent()
                && !first.metadata()
                        .creationTimestamp()
                        .isBefore(successor.metadata().creationTimestamp());
    }

    static String targetName(Metadata vmi, String migrationUid) {
        return Names.derived(PREFIX + vmi.name(), migrationUid);
    }
}
