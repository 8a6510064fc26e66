/** The {@code check} command, which says whether a cluster can be switched to a daemon. */
@Experimental
@NullMarked
package io.windlass.daemon.check;

import io.windlass.stability.Experimental;
import org.jspecify.annotations.NullMarked;
