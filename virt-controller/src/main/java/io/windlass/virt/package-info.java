/** The virt-controller daemon: its command line, and which controllers it runs. */
@NullMarked
package io.windlass.virt;

import org.jspecify.annotations.NullMarked;
