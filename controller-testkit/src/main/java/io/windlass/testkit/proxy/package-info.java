/** A proxy that makes the way to a real API server misbehave. Start at {@link io.windlass.testkit.proxy.FaultProxy}. */
@Experimental
@NullMarked
package io.windlass.testkit.proxy;

import io.windlass.stability.Experimental;
import org.jspecify.annotations.NullMarked;
