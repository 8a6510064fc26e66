/** Measurements. The build compiles them, and each is run on request through its main class. */
@NullMarked
package io.windlass.benchmarks;

import org.jspecify.annotations.NullMarked;
