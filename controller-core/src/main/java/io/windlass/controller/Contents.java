package io.windlass.controller;

import com.google.common.collect.Streams;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Equality that looks into arrays. A Secret's data is a map of them, and each read makes new ones. */
final class Contents {
    private Contents() {}

    static boolean same(@Nullable Object one, @Nullable Object other) {
        if (Objects.equals(one, other)) {
            return true;
        }
        if (one instanceof Map<?, ?> first && other instanceof Map<?, ?> second) {
            return first.keySet().equals(second.keySet())
                    && first.entrySet().stream().allMatch(entry -> same(entry.getValue(), second.get(entry.getKey())));
        }
        if (one instanceof List<?> first && other instanceof List<?> second) {
            return first.size() == second.size()
                    && Streams.zip(first.stream(), second.stream(), Contents::same)
                            .allMatch(Boolean::booleanValue);
        }
        if (one instanceof Optional<?> first && other instanceof Optional<?> second) {
            return same(first.orElse(null), second.orElse(null));
        }
        return Objects.deepEquals(one, other);
    }
}
