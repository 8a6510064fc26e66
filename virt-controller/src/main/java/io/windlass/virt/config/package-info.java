/** The cluster's configuration, followed live from the KubeVirt resource. */
@NullMarked
package io.windlass.virt.config;

import org.jspecify.annotations.NullMarked;
