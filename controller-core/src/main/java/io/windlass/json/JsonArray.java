package io.windlass.json;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An immutable JSON array. */
public final class JsonArray implements Json, Iterable<Json> {
    /** The array with no elements. */
    public static final JsonArray EMPTY = new JsonArray(new Json[0]);

    private final Json[] elements;
    private final int hash;

    JsonArray(Json[] elements) {
        this.elements = elements;
        this.hash = Arrays.hashCode(elements);
    }

    /** Returns an array of the given elements. */
    public static JsonArray of(Json... elements) {
        return new JsonArray(Copies.of(elements, elements.length));
    }

    /** Returns an array of the given elements. */
    public static JsonArray of(Collection<? extends Json> elements) {
        return new JsonArray(elements.toArray(new Json[elements.size()]));
    }

    /** Returns an array of the given strings. */
    public static JsonArray ofStrings(Collection<String> elements) {
        return of(elements.stream().map(Json::of).toList());
    }

    /** Returns the number of elements. */
    public int size() {
        return elements.length;
    }

    /** Returns whether there are no elements. */
    public boolean isEmpty() {
        return elements.length == 0;
    }

    /** Returns the element at {@code index}. */
    public Json get(int index) {
        return elements[index];
    }

    /** Returns all elements. */
    public List<Json> elements() {
        return Collections.unmodifiableList(Arrays.asList(elements));
    }

    /** Returns the elements that are objects. */
    public List<JsonObject> objects() {
        List<JsonObject> objects = new ArrayList<>(elements.length);
        for (Json element : elements) {
            if (element instanceof JsonObject object) {
                objects.add(object);
            }
        }
        return Collections.unmodifiableList(objects);
    }

    /** Returns the elements that are strings. */
    public List<String> strings() {
        List<String> strings = new ArrayList<>(elements.length);
        for (Json element : elements) {
            if (element instanceof Text text) {
                strings.add(text.value());
            }
        }
        return Collections.unmodifiableList(strings);
    }

    /** Returns a copy with one more element at the end. */
    public JsonArray plus(Json element) {
        Json[] longer = Copies.of(elements, elements.length + 1);
        longer[elements.length] = element;
        return new JsonArray(longer);
    }

    /** Returns a copy with only the elements that pass the test. */
    public JsonArray filter(Predicate<Json> keep) {
        return new JsonArray(Arrays.stream(elements).filter(keep).toArray(Json[]::new));
    }

    /** Returns a copy in which each element is replaced by what the function makes of it. */
    public JsonArray map(UnaryOperator<Json> change) {
        Json[] changed = new Json[elements.length];
        Arrays.setAll(changed, i -> change.apply(elements[i]));
        return new JsonArray(changed);
    }

    @Override
    public Iterator<Json> iterator() {
        return Arrays.asList(elements).iterator();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof JsonArray array && hash == array.hash && Arrays.equals(elements, array.elements));
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return JsonPrinter.print(this);
    }
}
