/**
 * A thin, uncached client of the Kubernetes API. {@link io.windlass.client.Client} is typed; it speaks through a
 * {@link io.windlass.client.Transport}, which is HTTP in production and a fake cluster in tests.
 */
@NullMarked
package io.windlass.client;

import org.jspecify.annotations.NullMarked;
