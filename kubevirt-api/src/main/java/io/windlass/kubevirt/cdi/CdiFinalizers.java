package io.windlass.kubevirt.cdi;

/** The finalizers of CDI's controllers. */
public final class CdiFinalizers {
    /** On a clone's target, while helpers that it cannot own may exist in the source's namespace. */
    public static final String CLONE_SOURCE = "cdi.kubevirt.io/cloneSource";

    // Only upstream's controller removes these.
    public static final String CLONE_POPULATOR = "cdi.kubevirt.io/clonePopulator";
    public static final String DATA_VOLUME = "cdi.kubevirt.io/dataVolumeFinalizer";
    public static final String OBJECT_TRANSFER = "cdi.kubevirt.io/objectTransfer";
    public static final String IMAGE_STREAM = "cdi.kubevirt.io/importImageStream";

    private CdiFinalizers() {}
}
