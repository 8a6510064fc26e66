package io.windlass.sandbox.standin;

import io.windlass.controller.Result;

/** What a pod's containers are doing. */
sealed interface Run {
    /** They wait for a secret or a config map. */
    record Creating() implements Run {}

    /** They run, and the pod is to be looked at again as {@code next} says. */
    record Running(Result next) implements Run {}

    /** They have exited with 0. */
    record Completed(String message) implements Run {}

    /** The first exits with 1 each time that it starts. */
    record Crashing(String message) implements Run {}

    static Run forever() {
        return new Running(Result.done());
    }
}
