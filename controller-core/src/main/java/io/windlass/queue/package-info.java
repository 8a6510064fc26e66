/** The work queue. It can be used without the rest of the library. */
@NullMarked
package io.windlass.queue;

import org.jspecify.annotations.NullMarked;
