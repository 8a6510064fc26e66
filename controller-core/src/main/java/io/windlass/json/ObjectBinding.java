package io.windlass.json;

import com.google.common.base.Suppliers;
import com.google.gson.annotations.SerializedName;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Binds a record through its canonical constructor, and any other class through its fields. */
final class ObjectBinding implements Binding {
    private final Class<?> type;
    private final boolean isView;
    private final boolean isRecord;
    // Looked up at first use, so that a type may contain itself.
    private final Supplier<Layout> layout = Suppliers.memoize(this::inspect);

    /** The properties are in the order of their names. */
    private record Layout(Constructor<?> constructor, List<Property> properties) {}

    private record Property(
            String name,
            int position,
            Field field,
            Binding binding,
            @Nullable Object absent,
            boolean writesNull) {}

    ObjectBinding(Class<?> type) {
        this.type = type;
        this.isRecord = type.isRecord();
        this.isView = JsonView.class.isAssignableFrom(type);
    }

    @Override
    public Object read(Json json) {
        if (!(json instanceof JsonObject object)) {
            throw Binding.mismatch("an object", json);
        }
        try {
            if (isView) {
                return layout.get().constructor().newInstance(object);
            }
            return isRecord ? readRecord(object, layout.get()) : readFields(object, layout.get());
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof JsonException explained) {
                throw explained;
            }
            throw new JsonException(type.getSimpleName() + " refused the value: " + e.getCause(), e.getCause());
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    private static Object readRecord(JsonObject object, Layout layout) throws ReflectiveOperationException {
        @Nullable Object[] arguments = new Object[layout.properties().size()];
        for (Property property : layout.properties()) {
            Object value = readProperty(object, property);
            arguments[property.position()] = value == null ? property.absent() : value;
        }
        return layout.constructor().newInstance(arguments);
    }

    private static Object readFields(JsonObject object, Layout layout) throws ReflectiveOperationException {
        Object instance = layout.constructor().newInstance();
        for (Property property : layout.properties()) {
            Object value = readProperty(object, property);
            if (value != null) {
                property.field().set(instance, value);
            }
        }
        return instance;
    }

    private static @Nullable Object readProperty(JsonObject object, Property property) {
        Json json = object.get(property.name());
        try {
            return json == null || json.equals(Json.Literal.NULL)
                    ? null
                    : property.binding().read(json);
        } catch (JsonException e) {
            throw e.under(property.name());
        }
    }

    @Override
    public Json write(Object value) {
        if (value instanceof JsonView view) {
            return view.json();
        }
        List<Property> properties = layout.get().properties();
        String[] keys = new String[properties.size()];
        Json[] values = new Json[properties.size()];
        int count = 0;
        for (Property property : properties) {
            Json json = writeProperty(value, property);
            if (json != null) {
                keys[count] = property.name();
                values[count++] = json;
            }
        }
        return new JsonObject(Copies.of(keys, count), Copies.of(values, count));
    }

    @Nullable
    Json writeField(Object value, String name) {
        if (value instanceof JsonView view) {
            return view.json().get(name);
        }
        for (Property property : layout.get().properties()) {
            if (property.name().equals(name)) {
                return writeProperty(value, property);
            }
        }
        return null;
    }

    private @Nullable Json writeProperty(Object instance, Property property) {
        Object value;
        try {
            value = property.field().get(instance);
        } catch (IllegalAccessException e) {
            throw unsupported(e);
        }
        if (value == null) {
            return property.writesNull() ? Json.Literal.NULL : null;
        }
        boolean empty = (value instanceof Collection<?> list && list.isEmpty())
                || (value instanceof Map<?, ?> map && map.isEmpty());
        return empty && property.field().getType() != Object.class
                ? null
                : property.binding().write(value);
    }

    private Layout inspect() {
        try {
            List<Field> fields = isRecord ? componentFields() : instanceFields();
            Constructor<?> constructor = isRecord
                    ? type.getDeclaredConstructor(
                            fields.stream().map(Field::getType).toArray(Class<?>[]::new))
                    : type.getDeclaredConstructor();
            constructor.setAccessible(true);
            Map<String, Property> properties = new TreeMap<>();
            for (int i = 0; i < fields.size(); i++) {
                Property property = property(fields.get(i), i);
                properties.putIfAbsent(property.name(), property);
            }
            return new Layout(constructor, List.copyOf(properties.values()));
        } catch (ReflectiveOperationException | InaccessibleObjectException e) {
            throw unsupported(e);
        }
    }

    private List<Field> componentFields() throws NoSuchFieldException {
        List<Field> fields = new ArrayList<>();
        for (RecordComponent component : type.getRecordComponents()) {
            fields.add(type.getDeclaredField(component.getName()));
        }
        return fields;
    }

    private List<Field> instanceFields() {
        List<Field> fields = new ArrayList<>();
        for (Class<?> level = type; level != null; level = level.getSuperclass()) {
            for (Field field : level.getDeclaredFields()) {
                if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0 && !field.isSynthetic()) {
                    fields.add(field);
                }
            }
        }
        return fields;
    }

    private Property property(Field field, int position) {
        field.setAccessible(true);
        SerializedName renamed = field.getAnnotation(SerializedName.class);
        return new Property(
                renamed == null ? field.getName() : renamed.value().intern(),
                position,
                field,
                Bindings.of(field.getGenericType(), !isRecord),
                absentValue(field.getType()),
                field.isAnnotationPresent(WriteNull.class));
    }

    private static @Nullable Object absentValue(Class<?> type) {
        if (type.isPrimitive()) {
            return Array.get(Array.newInstance(type, 1), 0);
        }
        if (type == List.class || type == Collection.class) {
            return List.of();
        }
        return type == Map.class ? Map.of() : type == Set.class ? Set.of() : null;
    }

    private IllegalArgumentException unsupported(Exception cause) {
        return new IllegalArgumentException(
                "cannot convert " + type.getName() + " to or from JSON: use a record, or a class with a constructor"
                        + " without parameters, in a package that is open to reflection",
                cause);
    }
}
