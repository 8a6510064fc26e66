package io.windlass.cdi.action;

/**
 * Words in conditions, events and annotations that CDI's clients and its functional tests match on. They are part of
 * the API, like the reasons. A message begins with one, and then gives the details.
 */
public final class KnownPhrases {
    public static final String POD_REFUSED = "Error starting pod";
    public static final String IMPORTER_UNSCHEDULABLE = "Importer pod cannot be scheduled";
    public static final String PULL_FAILED = "failed to pull image";
    public static final String VOLUME_TOO_SMALL = "DataVolume too small to contain image";
    public static final String NO_ACCESS_MODE = "PVC spec is missing accessMode and no storageClass to choose profile";
    public static final String NO_MODE_IN_PROFILE = "no accessMode specified in StorageProfile";
    public static final String NO_VDDK_IMAGE =
            "waiting for v2v-vmware configmap or cdi.kubevirt.io/storage.pod.vddk.initimageurl annotation for VDDK image";
    public static final String NO_PVC = "No PVC found";
    public static final String NO_CSI_DRIVER = "In tree storage class does not support snapshot/clone";
    public static final String MODES_DIFFER = "The volume modes of source and target are incompatible";
    public static final String NO_EXPANSION = "No volume expansion is possible";

    private KnownPhrases() {}

    /** Returns the event's phrase for a helper pod that the API server refused. */
    public static String podRefused(String pod) {
        return POD_REFUSED + " '" + pod
                + "': For more information, request access to cdi-deploy logs from your sysadmin";
    }

    /** Returns the phrase for a clone's source, which is a "pvc" or a "snapshot". */
    public static String noSource(String kind, String name) {
        return "The source " + kind + " " + name + " doesn't exist";
    }
}
