/** The {@code spec.configuration} of the KubeVirt resource, as records for reading. */
@NullMarked
package io.windlass.kubevirt.config;

import org.jspecify.annotations.NullMarked;
