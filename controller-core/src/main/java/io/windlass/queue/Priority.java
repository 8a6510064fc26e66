package io.windlass.queue;

/** How soon a key is wanted. */
public enum Priority {
    /** Something changed, and somebody may be waiting. */
    FRESH,
    /** Probably nothing changed: the key comes from a first list or a resync. */
    BACKGROUND
}
