package io.windlass.health;

import java.util.List;

/**
 * A manager's state at one moment.
 *
 * @param leading whether it may write. Without an election it may from the start
 */
public record Health(boolean leading, List<CacheHealth> caches, List<ControllerHealth> controllers) {
    /** Returns the kinds that some controller needs and that have no whole first list. */
    public List<String> missingKinds() {
        return controllers.stream()
                .flatMap(controller -> controller.waitingFor().stream())
                .distinct()
                .toList();
    }
}
