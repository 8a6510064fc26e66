/** Keeps a manual true to the program that it describes. */
@NullMarked
package io.windlass.testkit.manual;

import org.jspecify.annotations.NullMarked;
