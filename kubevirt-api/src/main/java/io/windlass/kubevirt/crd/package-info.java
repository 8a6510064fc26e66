/** The custom resource definitions of KubeVirt's API groups. */
@NullMarked
package io.windlass.kubevirt.crd;

import org.jspecify.annotations.NullMarked;
