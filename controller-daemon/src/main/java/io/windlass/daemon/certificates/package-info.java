/** Issuing certificates, reading and writing PEM, and following key files as they are rotated. */
@NullMarked
package io.windlass.daemon.certificates;

import org.jspecify.annotations.NullMarked;
