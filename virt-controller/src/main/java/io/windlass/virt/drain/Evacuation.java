package io.windlass.virt.drain;

import io.windlass.kubevirt.core.MigrationNames;
import io.windlass.kubevirt.core.MigrationPhase;
import io.windlass.kubevirt.core.MigrationPriority;
import io.windlass.kubevirt.core.MigrationState;
import io.windlass.kubevirt.core.VirtAnnotations;
import io.windlass.kubevirt.core.VirtConditions;
import io.windlass.kubevirt.core.VirtFinalizers;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiMigration;
import io.windlass.kubevirt.core.VmiStatus;
import io.windlass.resource.Metadata;
import io.windlass.virt.pods.LauncherPod;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Decides whether one VMI needs a migration in order to leave its node.
 *
 * @param tainted whether the node has the drain taint
 * @param clusterStrategy the eviction strategy of a VMI that names none
 */
record Evacuation(
        VirtualMachineInstance vmi,
        boolean tainted,
        String clusterStrategy,
        List<VmiMigration> migrations,
        List<LauncherPod> pods) {
    private static final Set<String> MIGRATING_STRATEGIES = Set.of("LiveMigrate", "LiveMigrateIfPossible");

    /** Returns the parts of a VMI that decide whether a migration is due or called off. */
    static List<Object> relevantPart(VirtualMachineInstance vmi) {
        VmiStatus status = vmi.status();
        return List.of(
                vmi.spec().evictionStrategy(),
                vmi.isFinal(),
                status.nodeName(),
                status.evacuationNodeName(),
                status.is(VirtConditions.LIVE_MIGRATABLE),
                status.migrationState().filter(MigrationState::isUnderWay).isPresent());
    }

    private String node() {
        return vmi.status().nodeName();
    }

    /** Returns whether the VMI has been asked to leave, and means to do so alive. */
    private boolean isWanted() {
        String own = vmi.spec().evictionStrategy();
        return !node().isEmpty()
                && (tainted || vmi.status().evacuationNodeName().equals(node()))
                && MIGRATING_STRATEGIES.contains(own.isEmpty() ? clusterStrategy : own);
    }

    /** Returns whether a new attempt is to be made now. */
    boolean isDue() {
        return isWanted()
                && !vmi.isFinal()
                && vmi.status().is(VirtConditions.LIVE_MIGRATABLE)
                && vmi.status()
                        .migrationState()
                        .filter(MigrationState::isUnderWay)
                        .isEmpty()
                && migrations.stream().allMatch(Evacuation::isSettled)
                && pods.stream().filter(pod -> !pod.isFinished()).count() <= 1;
    }

    /** One that is about to go frees its number, so attempts before and after that would have different names. */
    private static boolean isSettled(VmiMigration migration) {
        Metadata metadata = migration.metadata();
        boolean isAboutToGo = metadata.isDeleting() && metadata.finalizers().contains(VirtFinalizers.MIGRATION);
        return migration.isFinal() && !isAboutToGo;
    }

    /** Returns the attempts that are of no use any more, and whose target pod is not yet up. */
    List<VmiMigration> calledOff() {
        return migrations.stream()
                .filter(migration -> migration.evacuationAttempt() > 0
                        && !migration.metadata().isDeleting()
                        && migration.phase().compareTo(MigrationPhase.SCHEDULING) <= 0)
                .filter(migration -> !isWanted()
                        || !migration
                                .metadata()
                                .annotation(VirtAnnotations.EVACUATION_MIGRATION)
                                .equals(Optional.of(node())))
                .toList();
    }

    /** Returns the number of the next attempt. Every leader works out the same one, and so the same name. */
    int nextAttempt() {
        return migrations.stream()
                        .mapToInt(VmiMigration::evacuationAttempt)
                        .max()
                        .orElse(0)
                + 1;
    }

    VmiMigration migration(String name) {
        Metadata metadata = Metadata.named(name)
                .withAnnotation(VirtAnnotations.EVACUATION_MIGRATION, node())
                .withAnnotation(MigrationNames.EVACUATION_ATTEMPT, Integer.toString(nextAttempt()));
        boolean canWait =
                vmi.metadata().annotation(VirtAnnotations.EVICTION_SOURCE).equals(Optional.of("descheduler"));
        return VmiMigration.of(
                metadata,
                vmi.metadata().name(),
                canWait ? MigrationPriority.SYSTEM_MAINTENANCE : MigrationPriority.SYSTEM_CRITICAL);
    }
}
