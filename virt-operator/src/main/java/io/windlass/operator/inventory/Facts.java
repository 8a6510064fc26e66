package io.windlass.operator.inventory;

import io.windlass.resource.ObjectKey;
import java.util.Optional;

/**
 * What the inventory depends on in the cluster, besides the resource.
 *
 * @param schedulableNodes how many nodes can run guests
 * @param prometheus the account that Prometheus runs as, if it and Prometheus' kinds exist
 */
public record Facts(int schedulableNodes, Optional<ObjectKey> prometheus) {
    /** The facts of a cluster in which nothing is installed. */
    public static final Facts NONE = new Facts(0, Optional.empty());
}
