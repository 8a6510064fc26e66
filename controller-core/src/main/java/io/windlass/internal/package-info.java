/** Not API: anything here may change in any release. */
@NullMarked
package io.windlass.internal;

import org.jspecify.annotations.NullMarked;
