/** Informers: caches of one kind each, which a watch keeps current and which show this process's writes at once. */
@NullMarked
package io.windlass.cache;

import org.jspecify.annotations.NullMarked;
