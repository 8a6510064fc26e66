/** Time, randomness and threads, behind one interface so that a test can own all three. */
@NullMarked
package io.windlass.time;

import org.jspecify.annotations.NullMarked;
