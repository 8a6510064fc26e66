package io.windlass.daemon;

import io.windlass.daemon.logging.Logs;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects what is wrong with the settings, so that all of it is reported at once. Not thread-safe. */
public final class Mistakes {
    private final List<String> lines = new ArrayList<>();
    private final Map<String, String> sourceByFlag = new HashMap<>();
    private final Set<String> unusable = new HashSet<>();

    Mistakes() {}

    /**
     * Notes a problem with an option, under the flag, variable or file that its value came from.
     *
     * @param flag the option's own name, such as {@code --port}
     */
    public void add(String flag, String problem) {
        if (!unusable.contains(flag)) {
            at(sourceOf(flag), problem);
        }
    }

    /** Notes a problem with an option unless the rule holds. */
    public void require(boolean rule, String flag, String problem) {
        if (!rule) {
            add(flag, problem);
        }
    }

    /** Notes a problem between two options unless the rule holds, under the sources of both. */
    public void requireBetween(boolean rule, String flag, String otherFlag, String problem) {
        if (!rule && !unusable.contains(flag) && !unusable.contains(otherFlag)) {
            at(sourceOf(flag) + " and " + sourceOf(otherFlag), problem);
        }
    }

    private String sourceOf(String flag) {
        return sourceByFlag.getOrDefault(flag, "the default of " + flag);
    }

    void at(String source, String problem) {
        lines.add(Logs.oneLine(source + ": " + problem));
    }

    void noteSource(String flag, String source) {
        sourceByFlag.put(flag, source);
    }

    /** The option has been reported as missing or malformed, so rules about its stand-in value would only confuse. */
    void noteUnusable(String flag) {
        unusable.add(flag);
    }

    List<String> lines() {
        return List.copyOf(lines);
    }
}
