/** Instance types and preferences, and what they make of a VM's template. */
@Experimental
@NullMarked
@OmitEmpty
@Reusable
package io.windlass.kubevirt.instancetype;

import io.windlass.json.OmitEmpty;
import io.windlass.json.Reusable;
import io.windlass.stability.Experimental;
import org.jspecify.annotations.NullMarked;
