/** The tokens that allow a clone across namespaces. */
@NullMarked
package io.windlass.cdi.token;

import org.jspecify.annotations.NullMarked;
