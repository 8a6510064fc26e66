/** The {@code spec.configuration} of the KubeVirt resource, as records for reading. */
@Experimental
@NullMarked
@OmitEmpty
@Reusable
package io.windlass.kubevirt.config;

import io.windlass.json.OmitEmpty;
import io.windlass.json.Reusable;
import io.windlass.stability.Experimental;
import org.jspecify.annotations.NullMarked;
