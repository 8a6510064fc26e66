/** Decides which keys, certificates and bundles an installation has, and when each is replaced. */
@NullMarked
package io.windlass.operator.certificates;

import org.jspecify.annotations.NullMarked;
