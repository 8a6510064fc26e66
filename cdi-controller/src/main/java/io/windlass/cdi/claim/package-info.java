/** Fills claims as their annotations ask, by import, upload or clone, and reports back in more annotations. */
@NullMarked
package io.windlass.cdi.claim;

import org.jspecify.annotations.NullMarked;
