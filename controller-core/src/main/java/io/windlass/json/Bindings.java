package io.windlass.json;

import com.google.common.primitives.Longs;
import com.google.common.primitives.Primitives;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the binding for a Java type. */
final class Bindings {
    // Remembers only what reflection says of a class, so there is nothing here for one user to change for another.
    private static final ClassValue<Binding> BY_CLASS = new ClassValue<>() {
        @Override
        protected Binding computeValue(Class<?> type) {
            Binding collection = ofCollection(type, true);
            if (collection != null) {
                return collection;
            }
            Binding scalar = ScalarBindings.of(Primitives.wrap(type));
            if (scalar != null) {
                return scalar;
            }
            return type == Object.class ? new FreeForm() : new ObjectBinding(type);
        }
    };

    private Bindings() {}

    static Binding of(Class<?> type) {
        return BY_CLASS.get(type);
    }

    /** Collections are mutable where {@code mutable} says so: client-java's models add to the ones that they hold. */
    static Binding of(Type type, boolean mutable) {
        if (type instanceof WildcardType wildcard) {
            return of(wildcard.getUpperBounds()[0], mutable);
        }
        Binding collection = ofCollection(type, mutable);
        return collection != null ? collection : of(rawClass(type));
    }

    private static @Nullable Binding ofCollection(Type type, boolean mutable) {
        Class<?> raw = rawClass(type);
        if (Map.class.isAssignableFrom(raw)) {
            return new MapBinding(of(argument(type, 1), mutable), mutable);
        }
        if (Collection.class.isAssignableFrom(raw)) {
            return new ListBinding(of(argument(type, 0), mutable), Set.class.isAssignableFrom(raw), mutable);
        }
        return null;
    }

    static Binding ofValue(Object value) {
        return of(value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass());
    }

    static Class<?> rawClass(Type type) {
        if (type instanceof ParameterizedType parameterized) {
            return rawClass(parameterized.getRawType());
        }
        return type instanceof Class<?> plain ? plain : Object.class;
    }

    private static Type argument(Type type, int index) {
        return type instanceof ParameterizedType parameterized
                ? parameterized.getActualTypeArguments()[index]
                : Object.class;
    }

    private static @Nullable Object readOrNull(Binding binding, Json json) {
        return json.equals(Json.Literal.NULL) ? null : binding.read(json);
    }

    /** A record's code counts on its collections holding no null, unless their entries may be anything. */
    private static boolean holdsNull(Binding element, boolean mutable) {
        return mutable || element instanceof FreeForm;
    }

    private static Json writeOrNull(Binding binding, @Nullable Object value) {
        return value == null ? Json.Literal.NULL : binding.write(value);
    }

    private record ListBinding(Binding element, boolean distinct, boolean mutable) implements Binding {
        @Override
        public Object read(Json json) {
            if (!(json instanceof JsonArray array)) {
                throw Binding.mismatch("a list", json);
            }
            List<@Nullable Object> list = new ArrayList<>(array.size());
            for (int i = 0; i < array.size(); i++) {
                try {
                    if (!holdsNull(element, mutable) && array.get(i).equals(Json.Literal.NULL)) {
                        throw new JsonException("this entry is empty", null);
                    }
                    list.add(readOrNull(element, array.get(i)));
                } catch (JsonException e) {
                    throw e.under("[" + i + "]");
                }
            }
            if (distinct) {
                return mutable ? new LinkedHashSet<>(list) : Collections.unmodifiableSet(new LinkedHashSet<>(list));
            }
            return mutable ? list : Collections.unmodifiableList(list);
        }

        @Override
        public Json write(Object value) {
            Object[] items = ((Collection<?>) value).toArray();
            Json[] elements = new Json[items.length];
            for (int i = 0; i < items.length; i++) {
                elements[i] = writeOrNull(element, items[i]);
            }
            return new JsonArray(elements);
        }
    }

    private record MapBinding(Binding element, boolean mutable) implements Binding {
        @Override
        public Object read(Json json) {
            if (!(json instanceof JsonObject object)) {
                throw Binding.mismatch("an object", json);
            }
            Map<String, @Nullable Object> map = new LinkedHashMap<>();
            for (int i = 0; i < object.keys.length; i++) {
                try {
                    if (holdsNull(element, mutable) || !object.values[i].equals(Json.Literal.NULL)) {
                        map.put(object.keys[i], readOrNull(element, object.values[i]));
                    }
                } catch (JsonException e) {
                    throw e.under(object.keys[i]);
                }
            }
            return mutable ? map : Collections.unmodifiableMap(map);
        }

        @Override
        public Json write(Object value) {
            Map<String, Json> fields = new HashMap<>();
            ((Map<?, ?>) value).forEach((key, item) -> fields.put(String.valueOf(key), writeOrNull(element, item)));
            return JsonObject.of(fields);
        }
    }

    /** A field of type {@code Object}: maps, lists, strings, booleans, and numbers that keep every digit. */
    private static final class FreeForm implements Binding {
        @Override
        public Object read(Json json) {
            if (json instanceof JsonObject) {
                return new MapBinding(this, true).read(json);
            }
            if (json instanceof JsonArray) {
                return new ListBinding(this, false, true).read(json);
            }
            if (json instanceof Json.Numeric number) {
                Long whole = Longs.tryParse(number.literal());
                return whole == null ? number.value() : whole;
            }
            return json instanceof Json.Text text
                    ? text.value()
                    : of(Boolean.class).read(json);
        }

        @Override
        public Json write(Object value) {
            return value.getClass() == Object.class ? JsonObject.EMPTY : Codec.encode(value);
        }
    }
}
