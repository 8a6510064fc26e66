/** Finds a cluster and its credentials as kubectl does, and speaks HTTP to it. */
@NullMarked
package io.windlass.connect;

import org.jspecify.annotations.NullMarked;
