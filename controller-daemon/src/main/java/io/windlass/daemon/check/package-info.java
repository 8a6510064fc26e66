/** The {@code check} command, which says whether a cluster can be switched to a daemon. */
@NullMarked
package io.windlass.daemon.check;

import org.jspecify.annotations.NullMarked;
