package io.windlass.virt.restore;

import io.windlass.controller.Blocked;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.core.VirtConditions;
import io.windlass.kubevirt.snapshot.VmRestore;
import io.windlass.resource.Conditions;
import io.windlass.virt.snapshot.Progress;
import io.windlass.virt.status.KnownPhrases;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Works out a restore's status. One that is complete or has failed stays as it is. */
final class RestoreReport {
    private RestoreReport() {}

    static VmRestore.Status working(RestoreObservation seen, String what) {
        return withConditions(seen, Progress.working(what).setIn(stored(seen).conditions(), seen.now()));
    }

    static VmRestore.Status blocked(RestoreObservation seen, Blocked blocked) {
        if (blocked.reason().equals(RestoreAction.INVALID_VM)) {
            return failed(seen, blocked.message());
        }
        // KubeVirt's clients look for a refusal's words in the reason. A quota's words change with every retry.
        boolean isRefusal = blocked.cause() != null && !blocked.isQuota();
        Blocked shown = isRefusal ? blocked.withReason(blocked.reason() + ": " + blocked.message()) : blocked;
        return withConditions(seen, Progress.blocked(shown).setIn(stored(seen).conditions(), seen.now()));
    }

    static VmRestore.Status failed(RestoreObservation seen, String why) {
        return withConditions(seen, Progress.failed(stored(seen).conditions(), why, seen.now()));
    }

    /** KubeVirt's clients know this failure by the reason of the Ready condition. */
    static VmRestore.Status failedOnForeignTarget(RestoreObservation seen, String why) {
        Progress refused = new Progress(false, false, KnownPhrases.RESTORE_TARGET_EXISTS, why);
        return withConditions(seen, refused.setIn(failed(seen, why).conditions(), seen.now()));
    }

    static VmRestore.Status begun(RestoreObservation seen) {
        return new VmRestore.Status(
                seen.volumes().stream().map(RestoreVolume::entry).toList(),
                List.of(),
                false,
                null,
                working(seen, "Creating new PVCs").conditions());
    }

    static VmRestore.Status retiring(RestoreObservation seen, List<String> dataVolumes) {
        return new VmRestore.Status(
                stored(seen).restores(),
                dataVolumes,
                false,
                null,
                working(seen, "Updating target spec").conditions());
    }

    /** A switch that has landed overrules a failure that was recorded while it was under way. */
    static VmRestore.Status complete(RestoreObservation seen) {
        List<VirtCondition> conditions = Conditions.remove(stored(seen).conditions(), VirtConditions.FAILURE);
        return new VmRestore.Status(
                stored(seen).restores(),
                stored(seen).deletedDataVolumes(),
                true,
                seen.now().truncatedTo(ChronoUnit.SECONDS),
                new Progress(false, true, "Operation complete", "").setIn(conditions, seen.now()));
    }

    private static VmRestore.Status withConditions(RestoreObservation seen, List<VirtCondition> conditions) {
        VmRestore.Status stored = stored(seen);
        return seen.restore().isComplete() || seen.restore().failure().isPresent()
                ? stored
                : new VmRestore.Status(stored.restores(), stored.deletedDataVolumes(), false, null, conditions);
    }

    private static VmRestore.Status stored(RestoreObservation seen) {
        return seen.restore().status();
    }
}
