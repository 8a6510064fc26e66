/** One parent-and-child controller in each of three libraries, each in a JVM of its own. */
@NullMarked
package io.windlass.benchmarks.library;

import org.jspecify.annotations.NullMarked;
