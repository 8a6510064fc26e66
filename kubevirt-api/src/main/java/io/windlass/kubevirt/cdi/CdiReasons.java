package io.windlass.kubevirt.cdi;

/** The reasons of a {@link DataVolume}'s conditions that other programs act on. */
public final class CdiReasons {
    /** Of {@code Bound} or {@code Running}: a quota has no room for a claim or a pod. */
    public static final String EXCEEDED_QUOTA = "ErrExceededQuota";

    /** Of {@code Bound}: no claim can be made from the spec. virtctl gives up on an event with this reason. */
    public static final String CLAIM_NOT_VALID = "ErrClaimNotValid";

    /** Of {@code Running}: the helper failed, and will be restarted. */
    public static final String ERROR = "Error";

    /** Of {@code Running}: an image of the helper cannot be pulled. */
    public static final String IMAGE_PULL_FAILED = "ImagePullFailed";

    private CdiReasons() {}
}
