/** Views of pods and PVCs, a pod builder, and the helpers that all views are written with. */
@Experimental
@NullMarked
@OmitEmpty
@Reusable
package io.windlass.kubevirt.k8s;

import io.windlass.json.OmitEmpty;
import io.windlass.json.Reusable;
import io.windlass.stability.Experimental;
import org.jspecify.annotations.NullMarked;
