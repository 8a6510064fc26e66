package io.windlass.daemon;

/** Options, or a command, with rules beyond the types of the values. */
public interface Validated {
    /** Reports each broken rule. Called once the values are in place; a missing or malformed one has its default. */
    void validate(Mistakes mistakes);
}
