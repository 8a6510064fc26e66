/** What Kubernetes objects have in common: kinds, keys, metadata, selectors, names and conditions. */
@NullMarked
package io.windlass.resource;

import org.jspecify.annotations.NullMarked;
