/** Keeps the CDIConfig, whose status holds the settings in effect. */
@NullMarked
package io.windlass.cdi.config;

import org.jspecify.annotations.NullMarked;
