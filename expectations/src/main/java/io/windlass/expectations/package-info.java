/** Which creations, updates and deletions a key still waits to see. No I/O and no dependencies. */
@NullMarked
package io.windlass.expectations;

import org.jspecify.annotations.NullMarked;
