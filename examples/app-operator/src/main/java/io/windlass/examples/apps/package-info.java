/** A whole operator. Start reading at {@link io.windlass.examples.apps.AppController}. */
@NullMarked
package io.windlass.examples.apps;

import org.jspecify.annotations.NullMarked;
