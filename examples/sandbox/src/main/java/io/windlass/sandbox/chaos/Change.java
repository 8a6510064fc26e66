package io.windlass.sandbox.chaos;

import org.jspecify.annotations.Nullable;

/**
 * One write that etcd stored.
 *
 * @param before null for a creation
 * @param object its new state, or its last one if it was removed
 */
record Change(@Nullable Stored before, Stored object, boolean removed) {
    boolean creates(Sort sort) {
        return before == null && object.sort() == sort;
    }

    boolean changesPhase(Sort sort) {
        return object.sort() == sort && !object.phase().equals(before == null ? "" : before.phase());
    }

    /** A deletion begins with the timestamp, or with the removal if nothing held the object. */
    boolean beginsDeletion() {
        return before != null && !before.isDeleting() && (removed || object.isDeleting());
    }
}
