/** The virt-operator program: its options and commands. */
@NullMarked
package io.windlass.operator;

import org.jspecify.annotations.NullMarked;
