/**
 * The form in which Windlass holds every object: an immutable JSON tree, and the codec between it and Java types.
 *
 * <p>The tree keeps every field, whether or not a Java type names it, and equal parts are shared between objects.
 */
@NullMarked
package io.windlass.json;

import org.jspecify.annotations.NullMarked;
