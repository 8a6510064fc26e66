/** A whole controller in one file. */
@NullMarked
package io.windlass.examples.website;

import org.jspecify.annotations.NullMarked;
