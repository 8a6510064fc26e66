package io.windlass.virt.status;

import io.windlass.controller.Blocked;
import io.windlass.resource.ObjectKey;

/**
 * Words in conditions that KubeVirt's clients and its functional tests match on. They are part of the API, like the
 * reasons.
 */
public final class KnownPhrases {
    public static final String MAY_NOT_CLONE = "insufficient permissions in clone source namespace";
    public static final String UNEXPECTED_REVISION = "found existing ControllerRevision with unexpected data";
    public static final String NO_SNAPSHOT_SOURCE = "Source does not exist";
    public static final String SNAPSHOT_UNDER_WAY = "Source locked and operation in progress";
    public static final String SNAPSHOT_IN_ERROR = "In error state";
    public static final String SNAPSHOT_OVERDUE = "snapshot deadline exceeded";
    public static final String RESTORE_TARGET_EXISTS =
            "restore source and restore target are different but restore target already exists";

    private KnownPhrases() {}

    /** Adds the remedy to the refusal of a launcher pod, if it comes from Pod Security admission. */
    public static Blocked explainPodSecurity(Blocked refusal) {
        String message = "The guest needs a privileged namespace: " + refusal.message();
        return refusal.message().contains("violates PodSecurity")
                ? new Blocked(refusal.reason(), message, refusal.needsRetry(), refusal.cause())
                : refusal;
    }

    public static String awaitedPvc(ObjectKey pvc) {
        return "PVC " + pvc + " does not exist, waiting for it to appear";
    }

    public static String missingDestination(String pvc) {
        return "One of the destination volumes doesn't exist: PVC " + pvc;
    }

    public static String unboundSnapshotSource(ObjectKey vm) {
        return "Source not locked source " + vm + " volume not bound";
    }

    public static String runningVm(ObjectKey vm) {
        return "Virtual Machine " + vm + " is running";
    }

    public static String unfilledVm(ObjectKey vm) {
        return "Not all volumes in the Virtual Machine " + vm + " are populated";
    }

    public static String pvcInUse(ObjectKey pvc) {
        return "PersistentVolumeClaim " + pvc + " is in use";
    }

    public static String pvcNotFound(ObjectKey pvc) {
        return "PersistentVolumeClaim " + pvc + " not found";
    }
}
