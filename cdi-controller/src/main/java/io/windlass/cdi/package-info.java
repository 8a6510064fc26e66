/** The cdi-controller daemon: its options, and how its controllers are put together. */
@NullMarked
package io.windlass.cdi;

import org.jspecify.annotations.NullMarked;
