package io.windlass.kubevirt.cdi;

/** The labels that CDI puts on what it makes, and those that it reads. Some are misspelt on the wire. */
public final class CdiLabels {
    public static final String APP = "app";
    public static final String APP_NAME = "containerized-data-importer";
    public static final String COMPONENT = "cdi.kubevirt.io";
    public static final String PROMETHEUS = "prometheus.cdi.kubevirt.io";
    public static final String SERVICE = "service";
    public static final String UPLOAD_TARGET = "cdi.kubevirt.io/uploadTarget";
    public static final String CLONE_UNIQUE_ID = "cdi.kubevirt.io/storage.clone.cloneUniqeId";
    public static final String CLONE_SOURCE_UID = "cdi.kubevirt.io/hostAssistedSourcePodCloneSource";
    public static final String OWNED_BY_UID = "cdi.kubevirt.io/OwnedByUID";
    public static final String APPLY_STORAGE_PROFILE = "cdi.kubevirt.io/applyStorageProfile";
    public static final String FILLING_UP_ALERT = "alerts.k8s.io/KubePersistentVolumeFillingUp";
    public static final String EXCLUDE_FROM_BACKUP = "velero.io/exclude-from-backup";

    /** Begins the labels that name a disk's default instance type and preference. */
    public static final String INSTANCETYPE_DEFAULT_PREFIX = "instancetype.kubevirt.io/default-";

    private CdiLabels() {}
}
