package io.windlass.operator.inventory;

import java.util.List;

/** Says that a KubeVirt resource cannot be installed as it stands. Only an edit mends that. */
public final class InvalidSpecException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Each problem begins with the field that has it. */
    public InvalidSpecException(List<String> problems) {
        super(String.join("; ", problems));
    }
}
