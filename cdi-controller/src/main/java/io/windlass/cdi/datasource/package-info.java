/** Reports whether each DataSource can be cloned from. */
@NullMarked
package io.windlass.cdi.datasource;

import org.jspecify.annotations.NullMarked;
