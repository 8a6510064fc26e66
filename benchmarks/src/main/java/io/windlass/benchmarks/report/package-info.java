/** Collects samples, and prints them as a table and a plot. */
@NullMarked
package io.windlass.benchmarks.report;

import org.jspecify.annotations.NullMarked;
