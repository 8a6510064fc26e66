/**
 * Renders the pod that a guest runs in. {@link io.windlass.virt.launcher.Launcher} is the way in; each other class
 * adds one part of the pod. The paths and names here are fixed in virt-launcher and virt-handler.
 */
@NullMarked
package io.windlass.virt.launcher;

import org.jspecify.annotations.NullMarked;
