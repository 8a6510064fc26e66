/** Empties nodes by migrating their guests. */
@NullMarked
package io.windlass.virt.drain;

import org.jspecify.annotations.NullMarked;
