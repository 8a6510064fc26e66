/** Keeps a StorageProfile for each storage class. */
@NullMarked
package io.windlass.cdi.profile;

import org.jspecify.annotations.NullMarked;
