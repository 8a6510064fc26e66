/** What a manager reports about its caches, its controllers and single keys. */
@NullMarked
package io.windlass.health;

import org.jspecify.annotations.NullMarked;
