/**
 * The parts of a VMI's spec that shape its launcher pod, as records for reading. They leave out what only the
 * data plane reads, so never write one back. A part that is absent reads as an empty one, unless it is nullable.
 */
@Experimental
@NullMarked
@OmitEmpty
@Reusable
package io.windlass.kubevirt.spec;

import io.windlass.json.OmitEmpty;
import io.windlass.json.Reusable;
import io.windlass.stability.Experimental;
import org.jspecify.annotations.NullMarked;
