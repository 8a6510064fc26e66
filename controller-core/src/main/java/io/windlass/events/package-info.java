/** Kubernetes events: what {@code kubectl describe} shows of an object. */
@NullMarked
package io.windlass.events;

import org.jspecify.annotations.NullMarked;
