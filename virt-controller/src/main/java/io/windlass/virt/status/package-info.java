/** How the controllers tell users what holds an object up, without a write when nothing has changed. */
@NullMarked
package io.windlass.virt.status;

import org.jspecify.annotations.NullMarked;
