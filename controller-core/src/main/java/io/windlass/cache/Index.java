package io.windlass.cache;

import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/**
 * Finds the objects of a kind by values that a function takes from each. Keep one in a constant.
 *
 * @param name unique among the kind's indexes
 * @param values depends only on the object. It runs for every change, so read through a small type
 */
public record Index<T>(Kind<T> kind, String name, Function<? super T, ? extends Collection<String>> values) {
    /** Returns an index by one value; objects for which it is empty are left out. */
    public static <T> Index<T> by(Kind<T> kind, String name, Function<? super T, String> value) {
        return new Index<>(kind, name, value.andThen(text -> text.isEmpty() ? List.of() : List.of(text)));
    }

    Collection<String> valuesOf(JsonObject object) {
        return values.apply(kind.decode(object));
    }
}
