/** The daemons' SLF4J back end: one line for each message on standard error, as text or JSON. */
@NullMarked
package io.windlass.daemon.logging;

import org.jspecify.annotations.NullMarked;
