/** The library's meters. In Prometheus they have controller-runtime's and client-go's names, where those have one. */
@NullMarked
package io.windlass.metrics;

import org.jspecify.annotations.NullMarked;
