/** Says of each field of a resource whether a daemon handles it, passes it through or refuses it. */
@NullMarked
package io.windlass.kubevirt.support;

import org.jspecify.annotations.NullMarked;
