package io.windlass.expectations;

/** One write that a key waits to see. */
public sealed interface Expectation {
    /** Returns the object that was written. */
    Child child();

    /** Waits for a live object of this name. */
    record Creation(Child child) implements Expectation {
        @Override
        public String toString() {
            return "creation of " + child;
        }
    }

    /**
     * Waits for the object with this UID to move on from {@code fromVersion}, or to go.
     *
     * @param fromVersion the resource version that the write was based on
     */
    record Update(Child child, String uid, String fromVersion) implements Expectation {
        @Override
        public String toString() {
            return "update of " + child;
        }
    }

    /** Waits for the object with this UID to get a deletion timestamp, or to go. */
    record Deletion(Child child, String uid) implements Expectation {
        @Override
        public String toString() {
            return "deletion of " + child;
        }
    }
}
