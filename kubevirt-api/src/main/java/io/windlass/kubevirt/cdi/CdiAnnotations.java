package io.windlass.kubevirt.cdi;

/** The annotations through which CDI's components, KubeVirt and virtctl talk. Some are misspelt on the wire. */
public final class CdiAnnotations {
    private static final String CDI = "cdi.kubevirt.io/";
    private static final String STORAGE = CDI + "storage.";

    // What a DataVolume or a PVC asks for.
    public static final String CONTENT_TYPE = STORAGE + "contentType";
    public static final String PREALLOCATION_REQUESTED = STORAGE + "preallocation.requested";
    public static final String IMMEDIATE_BINDING = STORAGE + "bind.immediate.requested";
    public static final String PRIORITY_CLASS = STORAGE + "pod.priorityclassname";
    public static final String SERVICE_ACCOUNT = STORAGE + "pod.serviceAccountName";
    public static final String RETAIN_POD = STORAGE + "pod.retainAfterCompletion";
    public static final String USE_POPULATOR = STORAGE + "usePopulator";
    public static final String EXTERNAL_POPULATION = CDI + "externalPopulation";

    // Whose a PVC is, and whether it was full from the start.
    public static final String CREATED_FOR = CDI + "createdForDataVolume";
    public static final String POPULATED_FOR = STORAGE + "populatedFor";
    public static final String PRE_POPULATED = STORAGE + "prePopulated";
    public static final String ALLOW_CLAIM_ADOPTION = CDI + "allowClaimAdoption";
    public static final String CHECK_STATIC_VOLUME = STORAGE + "checkStaticVolume";
    public static final String STATIC_VOLUMES = STORAGE + "persistentVolumeList";

    // What a PVC's worker pod is doing. Each condition has two more keys, ending in ".reason" and ".message".
    public static final String POD_PHASE = STORAGE + "pod.phase";
    public static final String POD_READY = STORAGE + "pod.ready";
    public static final String POD_RESTARTS = STORAGE + "pod.restarts";
    public static final String POD_SCHEDULABLE = STORAGE + "pod.schedulable";
    public static final String PREALLOCATION_APPLIED = STORAGE + "preallocation";
    public static final String RUNNING_CONDITION = STORAGE + "condition.running";
    public static final String SOURCE_RUNNING_CONDITION = STORAGE + "condition.source.running";
    public static final String BOUND_CONDITION = STORAGE + "condition.bound";
    public static final String CREATED_BY_CONTROLLER = STORAGE + "createdByController";

    // Import. The two header keys are followed by a dot and a number.
    public static final String IMPORT_SOURCE = STORAGE + "import.source";
    public static final String IMPORT_ENDPOINT = STORAGE + "import.endpoint";
    public static final String IMPORT_SECRET = STORAGE + "import.secretName";
    public static final String IMPORT_CERT_CONFIG_MAP = STORAGE + "import.certConfigMap";
    public static final String IMPORT_EXTRA_HEADERS = STORAGE + "import.extraHeaders";
    public static final String IMPORT_SECRET_EXTRA_HEADERS = STORAGE + "import.secretExtraHeaders";
    public static final String IMPORT_CHECKSUM = STORAGE + "import.checksum";
    public static final String IMPORT_INSECURE = STORAGE + "import.insecureSkipVerify";
    public static final String IMPORT_PULL_METHOD = STORAGE + "import.registryImportMethod";
    public static final String IMPORT_ARCHITECTURE = STORAGE + "import.registryImageArchitecture";
    public static final String IMPORT_IMAGE_STREAM = STORAGE + "import.registryImageStream";
    public static final String IMPORT_POD_NAME = STORAGE + "import.importPodName";
    public static final String IMPORT_REQUIRES_SCRATCH = STORAGE + "import.requiresScratch";
    public static final String IMPORT_REQUIRES_DIRECT_IO = STORAGE + "import.requiresDirectIo";
    public static final String IMPORT_FATAL_ERROR = STORAGE + "import.fatalError";
    public static final String IMPORT_DISK_ID = STORAGE + "import.diskId";
    public static final String IMPORT_UUID = STORAGE + "import.uuid";
    public static final String IMPORT_BACKING_FILE = STORAGE + "import.backingFile";
    public static final String VDDK_THUMBPRINT = STORAGE + "import.vddk.thumbprint";
    public static final String VDDK_INIT_IMAGE = STORAGE + "pod.vddk.initimageurl";
    public static final String VDDK_EXTRA_ARGS = STORAGE + "pod.vddk.extraargs";
    public static final String VDDK_VERSION = STORAGE + "pod.vddk.version";
    public static final String VDDK_HOST = STORAGE + "pod.vddk.host";

    // Warm imports. The name of a checkpoint follows COPIED_CHECKPOINT.
    public static final String CHECKPOINT_PREFIX = STORAGE + "checkpoint.";
    public static final String CURRENT_CHECKPOINT = CHECKPOINT_PREFIX + "current";
    public static final String PREVIOUS_CHECKPOINT = CHECKPOINT_PREFIX + "previous";
    public static final String FINAL_CHECKPOINT = CHECKPOINT_PREFIX + "final";
    public static final String COPIED_CHECKPOINT = CHECKPOINT_PREFIX + "copied.";
    public static final String CHECKPOINT_POD_UID = CHECKPOINT_PREFIX + "pod.id";
    public static final String CHECKPOINTS_DONE = CHECKPOINT_PREFIX + "done";

    // Populators.
    public static final String POPULATOR_KIND = STORAGE + "populator.kind";
    public static final String POPULATOR_PROGRESS = STORAGE + "populator.progress";
    public static final String PRIME_PVC = STORAGE + "populator.pvcPrime";
    public static final String DATA_SOURCE_NAMESPACE = CDI + "dataSourceNamespace";

    // DataImportCron and ObjectTransfer.
    public static final String DESIRED_DIGEST = STORAGE + "import.sourceDesiredDigest";
    public static final String IMAGE_STREAM_REFERENCE = STORAGE + "import.imageStreamDockerRef";
    public static final String LAST_POLL_TIME = STORAGE + "import.lastCronTime";
    public static final String NEXT_POLL_TIME = STORAGE + "import.nextCronTime";
    public static final String LAST_USE_TIME = STORAGE + "import.lastUseTime";
    public static final String CRON_STORAGE_CLASS = STORAGE + "import.storageClass";
    public static final String ADVISED_RESTORE_SIZE = STORAGE + "import.advisedRestoreSize";
    public static final String CRON_SNAPSHOT_CLASS = CDI + "snapshotClassForDataImportCron";
    public static final String CRON_USES_READ_WRITE_ONCE = CDI + "useReadWriteOnceForDataImportCron";
    public static final String OBJECT_TRANSFER_NAME = CDI + "objectTransferName";

    // Upload.
    public static final String UPLOAD_TARGET = STORAGE + "upload.target";
    public static final String CREATED_BY_UPLOAD_CONTROLLER = STORAGE + "createdByUploadController";
    public static final String UPLOAD_POD_NAME = STORAGE + "uploadPodName";
    public static final String UPLOAD_CLIENT_NAME = CDI + "uploadClientName";

    // Clone.
    public static final String CLONE_REQUEST = "k8s.io/CloneRequest";
    public static final String CLONE_OF = "k8s.io/CloneOf";
    public static final String CLONE_TOKEN = STORAGE + "clone.token";
    public static final String EXTENDED_CLONE_TOKEN = STORAGE + "extended.clone.token";
    public static final String CLONE_TYPE = CDI + "cloneType";
    public static final String CLONE_PHASE = CDI + "clonePhase";
    public static final String CLONE_ERROR = CDI + "cloneError";
    public static final String CLONE_FALLBACK_REASON = CDI + "cloneFallbackReason";
    public static final String CLONE_SOURCE_POD_NAME = STORAGE + "sourceClonePodName";
    public static final String PERMISSIVE_CLONE = CDI + "permissiveClone";
    public static final String OWNER_REF = STORAGE + "ownerRef";
    public static final String OWNER_UID = CDI + "ownerUID";
    public static final String VIRTUAL_SIZE = "cdi.Kubervirt.io/virtualSize";
    public static final String SOURCE_CAPACITY = "cdi.Kubervirt.io/sourceCapacity";
    public static final String OWNED_BY_VOLUME = CDI + "ownedByDataVolume";
    // Kubernetes' own, from the scheduler, the volume binder and provisioners.
    public static final String SELECTED_NODE = "volume.kubernetes.io/selected-node";
    public static final String STORAGE_PROVISIONER = "volume.kubernetes.io/storage-provisioner";
    public static final String BOUND_BY_CONTROLLER = "pv.kubernetes.io/bound-by-controller";
    public static final String PROVISIONED_BY = "pv.kubernetes.io/provisioned-by";

    /** On a VolumeSnapshot: the volume mode of its source, for a VolumeSnapshotContent that does not say. */
    public static final String SOURCE_VOLUME_MODE = STORAGE + "import.sourceVolumeMode";

    // Windlass's own annotations. Snapshots, restores and backups copy annotations, so each of these either holds a
    // UID, which means nothing on a copy, or has CDI's prefix, which KubeVirt's restore and clone controllers drop.

    /** On a PVC, until it is filled: the {@code namespace/name} of the VolumeSnapshot that it is cloned from. */
    public static final String CLONE_SNAPSHOT = CDI + "windlass.cloneSnapshot";

    /** Where release 0.1.0 kept {@link #CLONE_SNAPSHOT}. Old snapshots and backups bring it back. */
    public static final String V1_CLONE_SNAPSHOT = "windlass.io/clone-snapshot";

    /** On a PVC: its own UID, once it is filled. It keeps the disk safe if {@link #POD_PHASE} is removed. */
    public static final String FILLED = CDI + "windlass.filled";

    /** On a PVC: the name of a user's pod that could write to it before it was filled. */
    public static final String WRITTEN_BY = CDI + "windlass.writtenBy";

    /** On a PVC: {@code <upload server's UID>/<resourceVersion>}, from which the source's pods are watched. */
    public static final String COPY_START = "windlass.io/copy-start";

    /**
     * On a PV: the UID of the PVC whose worker pod may write to it. An administrator may give {@code namespace/name}.
     */
    public static final String WRITABLE_BY = "windlass.io/writable-by";

    /** On a free PV: the {@code namespace/name} of the PVC for whose sake it is kept from the binder. */
    public static final String SET_ASIDE_FOR = "windlass.io/set-aside-for";

    /** On a PVC, until it is filled: the storage classes that failed to restore its source, separated by commas. */
    public static final String FAILED_RESTORE_CLASSES = CDI + "windlass.failedRestoreClasses";

    /**
     * On a PV: the UID of the PVC that it was filled for and handed to, or that was copied into it from another
     * namespace.
     */
    public static final String FILLED_FOR = "windlass.io/cloned-for";

    /**
     * On a PVC: the UID of the worker pod whose Secret or ConfigMap has been created. The controller may not read
     * Secrets.
     */
    public static final String EQUIPPED_POD = "windlass.io/equipped-pod";

    /** The same for the source pod of a clone. */
    public static final String EQUIPPED_SOURCE_POD = "windlass.io/equipped-source-pod";

    /**
     * On a PVC: the UID of an upload server whose success does not count, since a pod wrote to the source during the
     * copy.
     */
    public static final String TORN_COPY = "windlass.io/torn-copy";

    /** On a PV, for a moment: written and removed to raise its resourceVersion, so that a late write conflicts. */
    public static final String TOUCHED = "windlass.io/touched";

    // Configuration.
    public static final String CONFIG_AUTHORITY = CDI + "configAuthority";
    public static final String CLONE_STRATEGY = CDI + "clone-strategy";
    public static final String MINIMUM_CLAIM_SIZE = CDI + "minimumSupportedPvcSize";
    public static final String DEFAULT_VIRT_CLASS = "storageclass.kubevirt.io/is-default-virt-class";
    public static final String DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class";

    private CdiAnnotations() {}
}
