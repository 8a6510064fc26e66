/**
 * Finds a controller's races by running it under faults that are drawn from a seed. Start at
 * {@link io.windlass.testkit.simulation.Simulation}.
 */
@Experimental
@NullMarked
package io.windlass.testkit.simulation;

import io.windlass.stability.Experimental;
import org.jspecify.annotations.NullMarked;
