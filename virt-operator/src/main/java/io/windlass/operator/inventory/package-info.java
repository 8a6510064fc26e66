/** What an installation consists of, as pure functions of the KubeVirt resource. Nothing here talks to a cluster. */
@NullMarked
package io.windlass.operator.inventory;

import org.jspecify.annotations.NullMarked;
