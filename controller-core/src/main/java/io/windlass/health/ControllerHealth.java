package io.windlass.health;

import java.util.List;

/**
 * How one controller is doing.
 *
 * @param waitingFor the kinds whose caches keep it from running
 * @param queued how many keys wait for a worker
 */
public record ControllerHealth(String name, boolean running, List<String> waitingFor, int queued) {}
