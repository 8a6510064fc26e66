package io.windlass.cdi.cluster;

/** The ways in which a claim is filled. */
public enum Fill {
    NONE,
    IMPORT,
    UPLOAD,
    CLONE
}
