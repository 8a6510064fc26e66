package io.windlass.json;

import com.google.common.primitives.Ints;
import io.windlass.stability.Internal;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The keys, scalars and subtrees that were met lately, so that equal ones are decoded and held once.
 *
 * <p>Pods of one template differ in little but their names, so sharing is what keeps a cache small. The tables have a
 * fixed size and a newcomer simply takes its slot. Threads race on them without harm: every entry is immutable, and
 * a lost entry costs only a copy. Values are held weakly, or the tables would keep thousands of deleted objects alive,
 * each of any size.
 */
@Internal
public final class SharedParts {
    private static final int SLOTS = 1 << 14;
    // A longer string is unlikely to recur, and its spelling would be kept for nothing.
    private static final int LONGEST_SHARED_BYTES = 2048;

    // The keys of a large map are data and not a schema, and shapes are held strongly.
    private static final int LONGEST_SHARED_SHAPE = 1024;

    private final @Nullable Key[] keys;
    private final @Nullable Scalar[] scalars;
    private final @Nullable Shape[] shapes;
    private final @Nullable Tree[] trees;

    private static final class Key {
        final byte[] spelling;
        final String name;

        Key(byte[] spelling, String name) {
            this.spelling = spelling;
            this.name = name;
        }
    }

    private static final class Scalar extends WeakReference<Json> {
        final byte[] spelling;

        Scalar(byte[] spelling, Json value) {
            super(value);
            this.spelling = spelling;
        }
    }

    private static final class Tree extends WeakReference<Json> {
        Tree(Json value) {
            super(value);
        }
    }

    /** The keys of an object as they arrived, and the order that sorts them. Of repeated keys the last wins. */
    private static final class Shape {
        final String[] arrived;
        final String[] sorted;
        final int[] sources;

        Shape(String[] arrived) {
            Map<String, Integer> positions = new TreeMap<>();
            for (int i = 0; i < arrived.length; i++) {
                positions.put(arrived[i], i);
            }
            this.arrived = arrived;
            this.sorted = positions.keySet().toArray(new String[0]);
            this.sources = Ints.toArray(positions.values());
        }
    }

    /** Creates tables that are large enough for the caches of one process. */
    public SharedParts() {
        this(SLOTS);
    }

    /** {@code slots} is a power of two, and at least 8. */
    SharedParts(int slots) {
        this.keys = new Key[slots / 4];
        this.scalars = new Scalar[slots / 2];
        this.shapes = new Shape[slots / 4];
        this.trees = new Tree[slots];
    }

    /** Returns the string that was just scanned. It is interned, so that a lookup by a literal compares no text. */
    String key(JsonScanner in) throws IOException {
        int slot = slot(in.scalarHash(), keys.length);
        Key known = keys[slot];
        if (known != null && in.scalarIs(known.spelling)) {
            return known.name;
        }
        // Two keys of one slot would evict each other in every object, so the one that is evicted moves next door.
        Key neighbour = keys[slot ^ 1];
        if (neighbour != null && in.scalarIs(neighbour.spelling)) {
            return neighbour.name;
        }
        String name = in.string().intern();
        if (in.scalarLength() <= LONGEST_SHARED_BYTES) {
            keys[slot ^ 1] = known == null ? neighbour : known;
            keys[slot] = new Key(in.scalarSpelling(), name);
        }
        return name;
    }

    /** Returns the value that was just scanned. */
    Json scalar(JsonScanner in) throws IOException {
        int slot = slot(in.scalarHash(), scalars.length);
        Scalar known = scalars[slot];
        Json shared = known != null && in.scalarIs(known.spelling) ? known.get() : null;
        if (shared != null) {
            return shared;
        }
        Json value = in.scalar();
        if (in.scalarLength() <= LONGEST_SHARED_BYTES) {
            scalars[slot] = new Scalar(in.scalarSpelling(), value);
        }
        return value;
    }

    /** Returns the object whose fields lie in this range of the two arrays, in any order. */
    JsonObject object(String[] names, Json[] values, int from, int to) {
        Shape shape = shape(names, from, to);
        Json[] sorted = new Json[shape.sources.length];
        for (int i = 0; i < sorted.length; i++) {
            sorted[i] = values[from + shape.sources[i]];
        }
        return (JsonObject) share(new JsonObject(shape.sorted, sorted));
    }

    /** Returns the list whose elements lie in this range of the array. */
    Json array(Json[] values, int from, int to) {
        Json[] elements = new Json[to - from];
        System.arraycopy(values, from, elements, 0, elements.length);
        return share(new JsonArray(elements));
    }

    /** Returns an equal object whose keys and direct values are shared again, for use after an edit. */
    public JsonObject reshare(JsonObject object) {
        Json[] shared = new Json[object.size()];
        Arrays.setAll(shared, i -> object.values[i] instanceof Json.Text text ? share(text) : object.values[i]);
        return new JsonObject(shape(object.keys, 0, object.size()).sorted, shared);
    }

    private Shape shape(String[] names, int from, int to) {
        int hash = 0;
        int characters = 0;
        for (int i = from; i < to; i++) {
            characters += names[i].length();
            hash = 31 * hash + names[i].hashCode();
        }
        int slot = slot(hash, shapes.length);
        Shape known = shapes[slot];
        if (known != null && isSame(known.arrived, names, from, to)) {
            return known;
        }
        Shape neighbour = shapes[slot ^ 1];
        if (neighbour != null && isSame(neighbour.arrived, names, from, to)) {
            return neighbour;
        }
        Shape made = new Shape(Arrays.copyOfRange(names, from, to));
        if (characters <= LONGEST_SHARED_SHAPE) {
            shapes[slot ^ 1] = known == null ? neighbour : known;
            shapes[slot] = made;
        }
        return made;
    }

    private static boolean isSame(String[] known, String[] names, int from, int to) {
        boolean same = known.length == to - from;
        for (int i = 0; same && i < known.length; i++) {
            same = known[i].equals(names[from + i]);
        }
        return same;
    }

    private Json share(Json value) {
        int slot = slot(value.hashCode(), trees.length);
        Tree entry = trees[slot];
        Json known = entry == null ? null : entry.get();
        if (known != null && value.equals(known)) {
            return known;
        }
        trees[slot] = new Tree(value);
        return value;
    }

    private static int slot(int hash, int slots) {
        return ((hash * 0x9E3779B9) >>> 16) & (slots - 1);
    }
}
