package io.windlass.virt.pool;

import com.google.common.collect.Comparators;
import io.windlass.kubevirt.pool.PoolMember;
import io.windlass.kubevirt.pool.VmPool;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the members that cannot start, so that they are replaced. */
final class Autohealer {
    /** How long a VM shows its last failed start before it is replaced, so that whoever polls it sees the cause. */
    private static final Duration NOTICE = Duration.ofSeconds(5);

    private Autohealer() {}

    /**
     * The time of failing is noted on the VM. Its {@code Ready} condition will not do: that has been false for as long
     * as the VM was stopped, so one slow start would cost it its disks.
     */
    static List<PoolAction> plan(PoolObservation seen) {
        Optional<VmPool.Autohealing> policy = seen.pool().spec().autohealing();
        Map<Boolean, List<PoolMember>> byDoom = seen.live().stream()
                .filter(replica -> !replica.isLocked())
                .collect(Collectors.partitioningBy(
                        replica -> policy.filter(limits -> isDoomed(replica, limits, seen.now()))
                                .isPresent(),
                        Collectors.mapping(Replica::vm, Collectors.toList())));
        List<PoolMember> misdated = byDoom.getOrDefault(false, List.of()).stream()
                .filter(vm -> vm.failingSince().isPresent() != (policy.isPresent() && vm.cannotStart()))
                .toList();
        return Stream.concat(
                        PoolPlan.unlessEmpty(misdated, PoolAction.NoteFailing::new),
                        PoolPlan.unlessEmpty(
                                byDoom.getOrDefault(true, List.of()),
                                vms -> new PoolAction.Delete(vms, PoolAction.Cause.AUTOHEALING)))
                .toList();
    }

    /** Returns when the next member will have failed for too long. */
    static Optional<Instant> nextDue(PoolObservation seen) {
        return seen.pool()
                .spec()
                .autohealing()
                .flatMap(limits -> seen.live().stream()
                        .flatMap(replica -> due(replica.vm(), limits).stream())
                        .filter(seen.now()::isBefore)
                        .min(Comparator.naturalOrder()));
    }

    private static boolean isDoomed(Replica replica, VmPool.Autohealing limits, Instant now) {
        return !replica.isReady()
                && due(replica.vm(), limits).filter(time -> !time.isAfter(now)).isPresent();
    }

    private static Optional<Instant> due(PoolMember vm, VmPool.Autohealing limits) {
        Duration wait = vm.failedStarts() >= limits.failedStarts()
                ? Comparators.min(NOTICE, limits.patience())
                : limits.patience();
        return vm.failingSince().filter(since -> vm.cannotStart()).map(since -> since.plus(wait));
    }
}
