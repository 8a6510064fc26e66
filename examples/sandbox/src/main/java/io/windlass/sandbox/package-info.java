/** Runs the three daemons against a real local control plane, with a stand-in for the nodes. */
@NullMarked
package io.windlass.sandbox;

import org.jspecify.annotations.NullMarked;
