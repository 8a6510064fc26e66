package io.windlass.kubevirt.core;

/** The annotations, conditions, reasons and node labels that concern only migrations. */
public final class MigrationNames {
    /** Annotation: for how many seconds a migration's target pod may be unschedulable. */
    public static final String UNSCHEDULABLE_TIMEOUT = "kubevirt.io/migrationUnschedulablePodTimeoutSeconds";
    /** Annotation: for how many seconds a migration's target pod may be pending for any reason. */
    public static final String PENDING_TIMEOUT = "kubevirt.io/migrationPendingPodTimeoutSeconds";
    /** Annotation: marks a migration that was made to update a launcher. */
    public static final String WORKLOAD_UPDATE = "kubevirt.io/workloadUpdateMigration";

    /** Annotation on a VMI: its workload updates are called off, and no new one is made. */
    public static final String ABORT_WORKLOAD_UPDATE = "kubevirt.io/testWorkloadUpdateMigrationAbortion";
    /** Annotation: which of its VMI's evacuations a migration is, from 1. */
    public static final String EVACUATION_ATTEMPT = "windlass.io/evacuation-attempt";

    /** Annotation: which of its VMI's workload updates a migration is, from 1. */
    public static final String UPDATE_ATTEMPT = "windlass.io/update-attempt";

    /** Condition: the VMI has utility volumes, which cannot follow it. */
    public static final String BLOCKED_BY_UTILITY_VOLUMES = "migrationBlockedByUtilityVolumes";

    /** Condition: the migration has been deleted before its end. */
    public static final String ABORT_REQUESTED = "migrationAbortRequested";
    /** Condition: a quota leaves no room for the target pod. */
    public static final String REJECTED_BY_QUOTA = "migrationRejectedByResourceQuota";
    /** Condition: the target pod cannot be made for another cause, which the message gives. */
    public static final String TARGET_POD_REJECTED = "migrationTargetPodRejected";
    /** Condition: a pending migration counts towards the limits. False while claimed, and true once granted. */
    public static final String ADMITTED = "migrationAdmitted";
    /** Condition: the migration has failed because it asks for what is not supported. */
    public static final String UNSUPPORTED = "migrationUnsupported";

    public static final String SUCCESSFUL_HAND_OVER = "SuccessfulHandOver";
    public static final String FAILED_HAND_OVER = "FailedHandOver";
    public static final String SUCCESSFUL_MIGRATION = "SuccessfulMigration";
    public static final String FAILED_MIGRATION = "FailedMigration";
    public static final String SUCCESSFUL_ABORT = "SuccessfulAbortMigration";
    public static final String FAILED_ABORT = "FailedAbortMigration";
    public static final String BACKOFF = "MigrationBackoff";
    public static final String TARGET_POD_UNSCHEDULABLE = "migrationTargetPodUnschedulable";
    public static final String NO_NODE_FOR_HOST_MODEL = "NoSuitableNodesForHostModelMigration";

    /** Prefix of the node label that names the maker of its CPU. */
    public static final String CPU_VENDOR = "cpu-vendor.node.kubevirt.io/";
    /** Prefix of the node label that names the CPU model that a host-model guest gets there. */
    public static final String HOST_MODEL = "host-model-cpu.node.kubevirt.io/";
    /** Prefix of the node labels that name the features that such a guest gets on top of its model. */
    public static final String HOST_MODEL_FEATURE = "host-model-required-features.node.kubevirt.io/";
    /** Prefix of the node labels that name the models that a guest may arrive with. */
    public static final String ACCEPTED_MODEL = "cpu-model-migration.node.kubevirt.io/";

    private MigrationNames() {}
}
