package io.windlass.sandbox.chaos;

import static io.windlass.sandbox.chaos.Invariant.breachIf;

import java.util.Optional;

/** A machine that is to run has one instance, a set has no more than its replicas, and no guest ends unasked. */
final class WantedInstances implements Invariant {
    @Override
    public Optional<String> breach(Change change, Cluster cluster) {
        Stored instance = change.object();
        if (change.changesPhase(Sort.INSTANCE) && instance.hasEnded() && !instance.isDeleting()) {
            return Optional.of("is " + instance.phase() + ", and nobody stopped it");
        }
        if (!change.creates(Sort.INSTANCE) || instance.controller().isEmpty()) {
            return Optional.empty();
        }
        Stored owner = cluster.withUid(instance.controller()).orElse(null);
        if (owner == null || owner.isDeleting()) {
            return Optional.of("is made for an owner that was deleted");
        }
        // A set replaces an instance that is terminating at once. A machine must wait until it has gone.
        long count = cluster.controlledBy(owner.uid(), Sort.INSTANCE)
                .filter(each -> owner.sort() == Sort.MACHINE || !each.isDeleting())
                .count();
        long wanted = wantedBy(owner);
        return breachIf(count > wanted, "is instance " + count + " of " + owner + ", which asks for " + wanted);
    }

    static long wantedBy(Stored owner) {
        if (owner.sort() == Sort.SET) {
            return owner.spec().number("replicas", 1);
        }
        return owner.spec().string("runStrategy").equals("Halted") ? 0 : 1;
    }
}
