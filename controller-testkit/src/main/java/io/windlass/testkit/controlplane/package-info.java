/**
 * A real etcd and kube-apiserver on loopback, for tests. Start at {@link
 * io.windlass.testkit.controlplane.ControlPlaneExtension} with JUnit, and at {@link
 * io.windlass.testkit.controlplane.ControlPlane} without.
 */
@NullMarked
package io.windlass.testkit.controlplane;

import org.jspecify.annotations.NullMarked;
