package io.windlass.kubevirt.support;

import java.util.List;
import java.util.stream.Collectors;

/**
 * A field that an object uses and a daemon does not support.
 *
 * @param field where it is in the object, such as {@code spec.volumes[2].memoryDump}
 * @param feature what the field asks for, such as {@code memory dumps}
 */
public record Refusal(String field, String feature) {
    /** The reason of the condition and the event that report refusals. */
    public static final String REASON = "Unsupported";

    /** Returns the message for a condition or an event. */
    public static String describe(List<Refusal> refusals) {
        return refusals.stream().map(Refusal::toString).collect(Collectors.joining("; "));
    }

    @Override
    public String toString() {
        return field + " is not supported (" + feature + ")";
    }
}
