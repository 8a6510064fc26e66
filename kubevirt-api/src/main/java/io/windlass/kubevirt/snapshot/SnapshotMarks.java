package io.windlass.kubevirt.snapshot;

import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.util.Map;

/** The finalizers, labels and annotations of snapshots and restores. */
public final class SnapshotMarks {
    public static final String SNAPSHOT_FINALIZER = "snapshot.kubevirt.io/vmsnapshot-protection";
    public static final String CONTENT_FINALIZER = "snapshot.kubevirt.io/vmsnapshotcontent-protection";
    public static final String RESTORE_FINALIZER = "snapshot.kubevirt.io/vmrestore-protection";

    /** On a VM, while a snapshot of it is being taken. */
    public static final String SOURCE_FINALIZER = "snapshot.kubevirt.io/snapshot-source-protection";

    /** Label on the PVC that holds a VM's TPM and EFI state: the VM's name. */
    public static final String STATE_FOR = "persistent-state-for";

    /** Label on a state PVC that KubeVirt's own restore has replaced and not yet deleted. */
    public static final String REPLACED_STATE = "restore.kubevirt.io/cleanup-backend-pvc";

    /** Annotation on a restored PVC or DataVolume: the restore's name. */
    public static final String RESTORE_NAME = "restore.kubevirt.io/name";

    /** Annotation on a restored PVC or VM: {@code <restore's name>-<restore's UID>}. */
    public static final String LAST_RESTORE = "restore.kubevirt.io/lastRestoreUID";

    /** Annotation on a restored PVC that is to belong to a VM that does not exist yet: the restore's name. */
    public static final String AWAITS_OWNER = "restore.kubevirt.io/owned-by-vm";

    /** Annotation on a content: the time at which virt-launcher thaws the guest by itself. Stored before the freeze. */
    public static final String FROZEN_UNTIL = "windlass.io/frozen-until";

    /** Annotation on a restore: its own UID, once it has begun what cannot be undone. */
    public static final String COMMITTED = "windlass.io/restore-committed";

    /** Annotation on a restore: the time until which a PVC's create may still land. Stored before the create. */
    public static final String CREATING_UNTIL = "windlass.io/creating-until";

    /** Label that Velero gives all that it brings back from a backup. */
    private static final String VELERO_RESTORE = "velero.io/restore-name";

    private static final int LONGEST_LABEL = 63;

    private SnapshotMarks() {}

    /** Returns whether Velero made the object. It leaves out the status, so a finished request looks like a new one. */
    public static boolean isFromBackup(Metadata object) {
        return object.label(VELERO_RESTORE).isPresent();
    }

    /** Returns the labels that name the source VM under this domain. A name too long for a label is left out. */
    public static Map<String, String> sourceLabels(String domain, ObjectKey vm) {
        String namespace = domain + "/source-vm-namespace";
        return vm.name().length() > LONGEST_LABEL
                ? Map.of(namespace, vm.namespace())
                : Map.of(namespace, vm.namespace(), domain + "/source-vm-name", vm.name());
    }

    /** Returns the name under which a VM's state PVC appears among the volumes of a snapshot. */
    public static String stateVolumeName(String vmName) {
        return ShortName.of(STATE_FOR, vmName);
    }
}
