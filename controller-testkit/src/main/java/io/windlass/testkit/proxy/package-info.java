/** A proxy that makes the way to a real API server misbehave. Start at {@link io.windlass.testkit.proxy.FaultProxy}. */
@NullMarked
package io.windlass.testkit.proxy;

import org.jspecify.annotations.NullMarked;
