/** Small views of the objects that the controllers read, and the indexes that find them. */
@NullMarked
package io.windlass.cdi.cluster;

import org.jspecify.annotations.NullMarked;
