package io.windlass.virt.state;

import io.windlass.kubevirt.core.MigrationState;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiMigration;
import io.windlass.kubevirt.core.VmiPhase;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.virt.pods.LauncherPod;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Decides what becomes of a migration's target PVC, from stored objects alone.
 *
 * @param source the PVC that held the state when the migration began
 * @param pods the launcher pods that mount either PVC
 */
record StateHandOver(
        Pvc target,
        Optional<Pvc> source,
        Optional<VmiMigration> migration,
        Optional<VirtualMachineInstance> vmi,
        List<LauncherPod> pods,
        Instant now) {
    /**
     * A guest that has left ends its source launcher within seconds. One that still runs there after this has stayed.
     */
    private static final Duration PROOF_OF_STAYING = Duration.ofMinutes(1);

    StateAction decide() {
        Optional<MigrationState> state = Stream.concat(
                        vmi.flatMap(found -> found.status().migrationState()).stream(),
                        migration.map(found -> found.status().state()).stream())
                .filter(found -> found.targetStatePvc().equals(target.name()))
                .findFirst();
        if (target.metadata().label(StatePvcs.STATE_FOR).isPresent() || guestRunsOn(target.name())) {
            return new StateAction.Promote();
        }
        // A failure after the guest ran on the target, as in post-copy, does not bring the old state back.
        if (state.filter(found ->
                        found.targetNodeDomainReadyTimestamp().isPresent() || (found.completed() && !found.failed()))
                .isPresent()) {
            // The migration knows its PVC only by name. A create that timed out can make an empty namesake, after a
            // later migration has replaced the real one.
            return source.isEmpty() && wasNeverHandedOver() ? new StateAction.Orphaned() : new StateAction.Promote();
        }
        boolean isUnderWay = vmi.filter(found -> !found.isFinal()).isPresent()
                && (migration.filter(found -> !found.isFinal()).isPresent()
                        || state.filter(MigrationState::isOpen).isPresent());
        if (isUnderWay) {
            return new StateAction.Wait(Optional.empty());
        }
        if (wasNeverHandedOver()) {
            return new StateAction.Discard();
        }
        if (source.isEmpty()) {
            return new StateAction.Orphaned();
        }
        if (guestRunsOn(source.get().name())) {
            Instant provenAt = state.flatMap(MigrationState::endTimestamp)
                    .map(end -> end.plus(PROOF_OF_STAYING))
                    .orElse(now);
            return provenAt.isAfter(now)
                    ? new StateAction.Wait(Optional.of(Duration.between(now, provenAt)))
                    : new StateAction.Discard();
        }
        return pods.stream().anyMatch(LauncherPod::mayHoldGuest)
                ? new StateAction.Wait(Optional.empty())
                : new StateAction.Inspect(source.get());
    }

    /** Only our own target PVCs can tell, since KubeVirt's controller never sets {@code MAY_HOLD_STATE}. */
    private boolean wasNeverHandedOver() {
        return StatePvcs.Origin.of(target).isPresent() && !target.hasAnnotation(StatePvcs.MAY_HOLD_STATE);
    }

    private boolean guestRunsOn(String pvc) {
        return vmi.filter(found -> found.status().phase() == VmiPhase.RUNNING)
                .filter(found -> pods.stream()
                        .anyMatch(pod -> pod.metadata().isControlledBy(found.metadata())
                                && pod.mayHoldGuest()
                                && pod.nodeName().equals(found.status().nodeName())
                                && pod.pvcAt(PersistentState.VOLUME).equals(Optional.of(pvc))))
                .isPresent();
    }
}
