/** What the controllers share: reporting what holds an object up without needless writes, and checking on owners. */
@NullMarked
package io.windlass.virt.status;

import org.jspecify.annotations.NullMarked;
