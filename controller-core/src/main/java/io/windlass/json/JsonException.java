package io.windlass.json;

import org.jspecify.annotations.Nullable;

/** Text is not JSON or YAML, or a value does not fit the Java type that it is read as. */
public final class JsonException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String path;
    private final String problem;

    /** Creates the exception from a message that names the cause. */
    public JsonException(String problem, @Nullable Throwable cause) {
        this("", problem, cause);
    }

    private JsonException(String path, String problem, @Nullable Throwable cause) {
        super(path.isEmpty() ? problem : path + ": " + problem, cause);
        this.path = path;
        this.problem = problem;
    }

    /** Returns the same problem as seen from one level further out. */
    JsonException under(String step) {
        String joined = path.isEmpty() || path.startsWith("[") ? step + path : step + "." + path;
        return new JsonException(joined, problem, getCause());
    }
}
