/**
 * A stand-in for the kubelet, KubeVirt's and CDI's data plane and a storage driver. It writes what they write, boots no
 * guest and moves no data. Start at {@link io.windlass.sandbox.standin.StandIn}.
 *
 * <p>It reads objects as trees and spells out every label and field. It shares no constant with the daemons, so that a
 * name which they misspell is not misspelt here too.
 */
@NullMarked
package io.windlass.sandbox.standin;

import org.jspecify.annotations.NullMarked;
