package io.windlass.json;

import io.kubernetes.client.custom.Quantity;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The last few records of one {@link Reusable} type, by the tree that each was read from. Every index and filter reads
 * each change, and most parts of an object outlast its changes. Threads race on the slots without harm, since an entry
 * is immutable.
 */
final class RecentRecords {
    private static final int SLOTS = 32;

    private static final Set<Class<?>> MUTABLE_SCALARS = Set.of(byte[].class, Quantity.class);

    private final @Nullable Entry[] entries = new Entry[SLOTS];

    private record Entry(JsonObject tree, Object record) {}

    /** Returns whether nothing that the binding reads can be changed afterwards. */
    static boolean isImmutable(Binding binding, Set<Binding> seen) {
        if (binding instanceof Binding.Scalar<?> scalar) {
            return !MUTABLE_SCALARS.contains(scalar.type());
        }
        if (binding instanceof ListBinding list) {
            return !list.mutable() && list.type() == List.class && isImmutable(list.element(), seen);
        }
        if (binding instanceof MapBinding map) {
            return !map.mutable() && map.type() == Map.class && isImmutable(map.element(), seen);
        }
        return binding instanceof ObjectBinding object
                && (JsonView.class.isAssignableFrom(object.type())
                        || (object.isReusable()
                                && (!seen.add(object)
                                        || object.properties().stream()
                                                .allMatch(property -> isImmutable(property.binding(), seen)))));
    }

    @Nullable
    Object find(JsonObject tree) {
        Entry entry = entries[slotOf(tree)];
        return entry != null && entry.tree().equals(tree) ? entry.record() : null;
    }

    void keep(JsonObject tree, Object record) {
        entries[slotOf(tree)] = new Entry(tree, record);
    }

    private static int slotOf(JsonObject tree) {
        return ((tree.hashCode() * 0x9E3779B9) >>> 16) & (SLOTS - 1);
    }
}
