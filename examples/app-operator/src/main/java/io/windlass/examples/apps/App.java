package io.windlass.examples.apps;

import io.windlass.resource.Conditions;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.StatusCondition;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A web application. {@code deploy/crd.yaml} has the schema, the defaults and the rules for its name. */
record App(Metadata metadata, Spec spec, @Nullable Status status) {
    static final Kind<App> KIND = Kind.of("example.com/v1", "App", "apps", App.class);
    static final String READY = "Ready";

    /** The entries of {@code env}, and those of the Secret, become the container's environment. */
    record Spec(String image, int replicas, int port, Map<String, String> env, String secretName) {}

    record Status(@Nullable String hostname, List<StatusCondition> conditions) {}

    List<StatusCondition> conditions() {
        return status == null ? List.of() : status.conditions();
    }

    boolean isReady() {
        return Conditions.isTrue(conditions(), READY);
    }
}
