/** Controllers and the manager that runs them. Start at {@link io.windlass.controller.Manager}. */
@NullMarked
package io.windlass.controller;

import org.jspecify.annotations.NullMarked;
