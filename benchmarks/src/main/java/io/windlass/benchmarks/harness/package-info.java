/** What every benchmark shares: its options, and measuring a process from outside. */
@NullMarked
package io.windlass.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
