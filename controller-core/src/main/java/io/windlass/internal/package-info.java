/** Not API: anything here may change in any release. */
@Internal
@NullMarked
package io.windlass.internal;

import io.windlass.stability.Internal;
import org.jspecify.annotations.NullMarked;
