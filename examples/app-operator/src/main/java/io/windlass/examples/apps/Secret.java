package io.windlass.examples.apps;

import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import java.util.Map;

/** What the operator reads of a Secret. The values stay in base64, since they are only compared. */
record Secret(Metadata metadata, Map<String, String> data) {
    static final Kind<Secret> KIND = Kinds.SECRET.as(Secret.class);

    /** Keeps the values out of any log. */
    @Override
    public String toString() {
        return "Secret " + metadata.key();
    }
}
