package io.windlass.client;

/** What a {@link Request} asks for. */
public enum Verb {
    /** Reads one object. */
    GET("get"),
    /** Reads one page of objects. */
    LIST("list"),
    /** Streams changes. */
    WATCH("watch"),
    /** Stores a new object. */
    CREATE("create"),
    /** Replaces a whole object. */
    UPDATE("update"),
    /** Applies an RFC 6902 patch. */
    JSON_PATCH("patch"),
    /** Applies an RFC 7386 patch. */
    MERGE_PATCH("patch"),
    /** Applies a strategic merge patch. Only built-in kinds take one. */
    STRATEGIC_PATCH("patch"),
    /** Applies a field manager's configuration on the server. */
    APPLY("patch"),
    /** Deletes one object. */
    DELETE("delete");

    private final String right;

    Verb(String right) {
        this.right = right;
    }

    /** Returns the verb that RBAC checks. */
    public String right() {
        return right;
    }

    /** Returns whether the request can change the cluster. */
    public boolean isWrite() {
        return this != GET && this != LIST && this != WATCH;
    }
}
