package io.windlass.time;

/** Something under way that can be called off. */
@FunctionalInterface
public interface Cancellable {
    /** Stands for nothing. */
    Cancellable NONE = () -> {};

    /** Calls it off, without waiting. A callback that has already begun may still finish. */
    void cancel();
}
