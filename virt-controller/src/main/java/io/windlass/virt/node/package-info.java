/** Notices nodes whose virt-handler has fallen silent. */
@NullMarked
package io.windlass.virt.node;

import org.jspecify.annotations.NullMarked;
