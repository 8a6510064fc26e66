/**
 * Moves running guests between nodes.
 *
 * <p>{@code Situation} is what is observed, {@code PhaseMachine} decides on a {@code Step}, and {@code Steps} takes
 * it. {@code Slots} keeps the limits, and {@code Leftovers} clears up after migrations that have ended.
 */
@NullMarked
package io.windlass.virt.migration;

import org.jspecify.annotations.NullMarked;
