package io.windlass.client;

/** Says whether this process may still write. It is asked just before each write is sent, so it must be quick. */
@FunctionalInterface
public interface Fence {
    /** Lets every write pass. */
    Fence OPEN = () -> true;

    /** Returns whether a write may be sent now. Called from any thread. */
    boolean permitsWrites();
}
