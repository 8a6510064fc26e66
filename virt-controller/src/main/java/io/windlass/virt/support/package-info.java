/** What virt-controller does with each field of KubeVirt's kinds, and what it refuses. */
@NullMarked
package io.windlass.virt.support;

import org.jspecify.annotations.NullMarked;
