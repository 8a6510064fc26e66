/** Marks for what is public and yet not promised to last. All else that is public keeps working in every release. */
@NullMarked
package io.windlass.stability;

import org.jspecify.annotations.NullMarked;
