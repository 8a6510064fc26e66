/** The {@code kubevirt_*} metrics of instances and machines, under the names that dashboards and alerts use. */
@NullMarked
package io.windlass.virt.metrics;

import org.jspecify.annotations.NullMarked;
