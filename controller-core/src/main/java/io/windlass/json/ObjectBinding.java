package io.windlass.json;

import com.google.common.base.Suppliers;
import com.google.common.reflect.TypeToken;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.windlass.schema.Default;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Binds a record through its canonical constructor, and any other class through its fields. */
final class ObjectBinding implements Binding {
    private static final String MODELS = V1ObjectMeta.class.getPackageName();

    private final Type generic;
    private final Class<?> type;
    private final boolean isView;
    private final boolean isRecord;
    private final boolean omitsEmpty;
    // Looked up at first use, so that a type may contain itself.
    private final Supplier<Layout> layout = Suppliers.memoize(this::inspect);

    private final Supplier<Optional<RecentRecords>> recent = Suppliers.memoize(() ->
            RecentRecords.isImmutable(this, new HashSet<>()) ? Optional.of(new RecentRecords()) : Optional.empty());

    /** The properties are in the order of their names. */
    private record Layout(Constructor<?> constructor, List<Property> properties) {}

    /** {@code absent} is what a missing field reads as, unless it has a {@code defaultValue}. */
    record Property(
            String name,
            int position,
            Field field,
            Binding binding,
            @Nullable Object absent,
            @Nullable Json defaultValue,
            boolean writesNull) {}

    /** A new instance of a class, to tell its initial empty collections from those that were set. */
    private final Supplier<Object> blank = Suppliers.memoize(this::newBlank);

    ObjectBinding(Type generic) {
        this.generic = generic;
        this.type = Bindings.rawClass(generic);
        // To Go, which serves the built-in kinds, an empty list is an absent one.
        this.omitsEmpty = isModel()
                || type.isAnnotationPresent(OmitEmpty.class)
                || (type.getPackage() != null && type.getPackage().isAnnotationPresent(OmitEmpty.class));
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
            return isRecord ? reuseOrReadRecord(object) : readFields(object, layout.get());
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof JsonException explained) {
                throw explained;
            }
            throw new JsonException(type.getSimpleName() + " refused the value: " + e.getCause(), e.getCause());
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    private Object reuseOrReadRecord(JsonObject object) throws ReflectiveOperationException {
        RecentRecords records = recent.get().orElse(null);
        Object value = records == null ? null : records.find(object);
        if (value == null) {
            value = readRecord(object, layout.get());
            if (records != null) {
                records.keep(object, value);
            }
        }
        return value;
    }

    boolean isReusable() {
        return isRecord && type.getPackage() != null && type.getPackage().isAnnotationPresent(Reusable.class);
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
        Json stored = object.get(property.name());
        Json json = stored == null || stored.equals(Json.Literal.NULL) ? property.defaultValue() : stored;
        try {
            return json == null ? null : property.binding().read(json);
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
        Object value = valueOf(property, instance);
        if (value == null) {
            return property.writesNull() ? Json.Literal.NULL : null;
        }
        boolean leftOut = Empties.isEmpty(value)
                && property.field().getType() != Object.class
                && (omitsEmpty || Empties.isUnset(value, isRecord ? null : valueOf(property, blank.get())));
        return leftOut ? null : property.binding().write(value);
    }

    private @Nullable Object valueOf(Property property, Object instance) {
        try {
            return property.field().get(instance);
        } catch (IllegalAccessException e) {
            throw unsupported(e);
        }
    }

    private Object newBlank() {
        return read(JsonObject.EMPTY);
    }

    @Override
    public Json visiblePart(Json stored) {
        if (isView || !(stored instanceof JsonObject object)) {
            return stored;
        }
        JsonObject visible = JsonObject.EMPTY;
        for (Property property : layout.get().properties()) {
            Json value = object.get(property.name());
            boolean readsAsAbsent = value == null
                    || (value.equals(Json.Literal.NULL) && !property.writesNull())
                    || (omitsEmpty
                            && property.absent() != null
                            && (value.equals(JsonArray.EMPTY) || value.equals(JsonObject.EMPTY)));
            if (value != null && !readsAsAbsent) {
                visible = visible.with(property.name(), property.binding().visiblePart(value));
            }
        }
        return visible;
    }

    @Override
    public void check(Set<Type> seen) {
        // client-java's models are known to fit, and looking through them all would slow every start.
        if (isView || isModel() || !seen.add(generic)) {
            return;
        }
        for (Property property : layout.get().properties()) {
            try {
                property.binding().check(seen);
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(
                        type.getSimpleName() + "." + property.field().getName() + ": " + e.getMessage(), e.getCause());
            }
        }
    }

    Class<?> type() {
        return type;
    }

    List<Property> properties() {
        return layout.get().properties();
    }

    private boolean isModel() {
        return type.getPackageName().equals(MODELS);
    }

    private Layout inspect() {
        if (type.getName().startsWith("java.") || Modifier.isAbstract(type.getModifiers())) {
            throw Bindings.unsupported(type, "use one of the types that Codec lists", null);
        }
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
                if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
                        && !field.isSynthetic()
                        && !WireNames.isIgnored(field)) {
                    fields.add(field);
                }
            }
        }
        return fields;
    }

    private Property property(Field field, int position) {
        field.setAccessible(true);
        // A type variable, of this class or of a base such as CustomResource<S, T>, stands for its argument.
        boolean mayHoldVariable = field.getDeclaringClass().getTypeParameters().length > 0;
        Type declared = mayHoldVariable
                ? TypeToken.of(generic).resolveType(field.getGenericType()).getType()
                : field.getGenericType();
        Binding binding = Bindings.of(declared, !isRecord);
        return new Property(
                WireNames.of(field, field.getName()).intern(),
                position,
                field,
                binding,
                absentValue(Bindings.rawClass(declared)),
                defaultOf(field, binding),
                field.isAnnotationPresent(WriteNull.class));
    }

    private @Nullable Json defaultOf(Field field, Binding binding) {
        Default declared = field.getAnnotation(Default.class);
        if (declared == null) {
            return null;
        }
        try {
            return fitting(binding, Json.parse(declared.value()));
        } catch (JsonException asJson) {
            try {
                return fitting(binding, Json.of(declared.value()));
            } catch (JsonException asText) {
                throw new IllegalArgumentException(
                        type.getSimpleName() + "." + field.getName() + ": the default " + declared.value()
                                + " does not fit: " + asText.getMessage(),
                        asJson);
            }
        }
    }

    private static Json fitting(Binding binding, Json value) {
        Object unused = binding.read(value);
        return value;
    }

    private static @Nullable Object absentValue(Class<?> type) {
        return type.isPrimitive() ? Array.get(Array.newInstance(type, 1), 0) : Empties.absent(type);
    }

    private IllegalArgumentException unsupported(Exception cause) {
        return Bindings.unsupported(
                type,
                "use a record, or a class with a constructor without parameters, in a package that is open to reflection",
                cause);
    }
}
