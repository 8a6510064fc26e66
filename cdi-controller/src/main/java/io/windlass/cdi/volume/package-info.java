/** Gives each DataVolume its claim, and reports on that in the volume's status. */
@NullMarked
package io.windlass.cdi.volume;

import org.jspecify.annotations.NullMarked;
