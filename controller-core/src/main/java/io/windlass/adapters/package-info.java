/** Windlass's parts behind client-java-extended's interfaces, so that existing code can adopt one part at a time. */
@NullMarked
package io.windlass.adapters;

import org.jspecify.annotations.NullMarked;
