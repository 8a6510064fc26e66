/**
 * The objects of {@code kubevirt.io/v1}, and the names that KubeVirt's components look each other up by.
 *
 * <p>Parts that other components also write are views of the stored tree, so no field is lost. In a view, text that is
 * unset reads as empty, and what is set to be empty is left out, as Go leaves it out.
 */
@Experimental
@NullMarked
@OmitEmpty
@Reusable
package io.windlass.kubevirt.core;

import io.windlass.json.OmitEmpty;
import io.windlass.json.Reusable;
import io.windlass.stability.Experimental;
import org.jspecify.annotations.NullMarked;
