/** The types, well-known names and CRDs of {@code cdi.kubevirt.io}, and the volume snapshots that clones use. */
@NullMarked
package io.windlass.kubevirt.cdi;

import org.jspecify.annotations.NullMarked;
