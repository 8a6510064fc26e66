/** The controller that installs, repairs, upgrades and removes what the inventory describes. */
@NullMarked
package io.windlass.operator.lifecycle;

import org.jspecify.annotations.NullMarked;
