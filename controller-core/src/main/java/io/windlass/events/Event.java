package io.windlass.events;

import com.google.gson.annotations.SerializedName;

/**
 * Something that happened to an object.
 *
 * @param reason one word for programs, such as {@code SuccessfulCreate}
 * @param message a sentence for people. It is stored as it is, cut to 1,024 characters
 */
public record Event(Type type, String reason, String message) {
    private static final int LONGEST_MESSAGE = 1024;

    /** Whether somebody should look. */
    public enum Type {
        /** Things go as they should. */
        @SerializedName("Normal")
        NORMAL,
        /** Something is wrong. */
        @SerializedName("Warning")
        WARNING
    }

    /** Cuts a long message. */
    public Event {
        if (message.codePointCount(0, message.length()) > LONGEST_MESSAGE) {
            message = message.substring(0, message.offsetByCodePoints(0, LONGEST_MESSAGE - 3)) + "...";
        }
    }

    /** Returns an event that says that things go as they should. */
    public static Event normal(String reason, String message) {
        return new Event(Type.NORMAL, reason, message);
    }

    /** Returns an event that says that something is wrong. */
    public static Event warning(String reason, String message) {
        return new Event(Type.WARNING, reason, message);
    }
}
