/** Our daemons beside any others, on a real control plane with the sandbox's stand-in as the data plane. */
@NullMarked
package io.windlass.benchmarks.daemons;

import org.jspecify.annotations.NullMarked;
