/** The {@code render} command, which prints launcher pods without a cluster. */
@NullMarked
package io.windlass.virt.render;

import org.jspecify.annotations.NullMarked;
