package io.windlass.sandbox.chaos;

import static io.windlass.sandbox.chaos.Invariant.breachIf;

import java.util.Optional;

/** A VM that is to run has one VMI, a set or a pool has no more than its replicas, and no guest ends unasked. */
final class WantedVmis implements Invariant {
    @Override
    public Optional<String> breach(Change change, Cluster cluster) {
        Stored made = change.object();
        if (change.changesPhase(Sort.VMI) && made.hasEnded() && !made.isDeleting()) {
            return Optional.of("is " + made.phase() + ", and nobody stopped it");
        }
        if (!(change.creates(Sort.VMI) || change.creates(Sort.VM))
                || made.controller().isEmpty()) {
            return Optional.empty();
        }
        Stored owner = cluster.withUid(made.controller()).orElse(null);
        if (owner == null || owner.isDeleting()) {
            return Optional.of("is made for an owner that was deleted");
        }
        // A set replaces a VMI that is terminating at once. A VM must wait until it has gone.
        long count = cluster.controlledBy(owner.uid(), made.sort())
                .filter(each -> owner.sort() == Sort.VM || !each.isDeleting())
                .count();
        long wanted = wantedBy(owner);
        return breachIf(
                count > wanted,
                "is " + made.sort().name() + " " + count + " of " + owner + ", which asks for " + wanted);
    }

    static long wantedBy(Stored owner) {
        if (owner.sort() == Sort.SET || owner.sort() == Sort.POOL) {
            return owner.spec().number("replicas", 1);
        }
        return owner.spec().string("runStrategy").equals("Halted") ? 0 : 1;
    }
}
