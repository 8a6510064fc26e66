package io.windlass.daemon.check;

/**
 * One reason why an object is not safe to hand to a daemon.
 *
 * @param field the path of what is in the way, such as {@code spec.instancetype} or {@code metadata.finalizers}
 */
public record Finding(String field, String message) {}
