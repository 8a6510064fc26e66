/** The types, well-known names and CRDs of {@code cdi.kubevirt.io}, and the volume snapshots that clones use. */
@Experimental
@NullMarked
@OmitEmpty
@Reusable
package io.windlass.kubevirt.cdi;

import io.windlass.json.OmitEmpty;
import io.windlass.json.Reusable;
import io.windlass.stability.Experimental;
import org.jspecify.annotations.NullMarked;
