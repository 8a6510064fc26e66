package io.windlass.cdi.cluster;

import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The ways to clone. Each prints as it is stored. */
public enum CloneType {
    COPY("copy"),
    SNAPSHOT("snapshot"),
    CSI_CLONE("csi-clone");

    private final String text;

    CloneType(String text) {
        this.text = text;
    }

    public static Optional<CloneType> of(@Nullable String text) {
        return Arrays.stream(values()).filter(type -> type.text.equals(text)).findFirst();
    }

    @Override
    public String toString() {
        return text;
    }
}
