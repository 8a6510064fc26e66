package io.windlass.virt.rig;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.fake.FakeCluster;

/** Tells which objects of a kind a simulation's fault has deleted and made again. */
public final class Remakes {
    private final Multiset<ObjectKey> made = HashMultiset.create();

    public Remakes(FakeCluster cluster, Kind<?> kind) {
        cluster.onWrite(write -> {
            if (write.is(kind) && write.before().isEmpty()) {
                write.after().map(ObjectKey::of).ifPresent(made::add);
            }
        });
    }

    public boolean include(ObjectKey key) {
        return made.count(key) > 1;
    }
}
