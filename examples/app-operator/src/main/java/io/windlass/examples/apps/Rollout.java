package io.windlass.examples.apps;

import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import org.jspecify.annotations.Nullable;

/** What the operator reads of a Deployment. It comes from the same cache as the whole model does. */
record Rollout(Metadata metadata, Spec spec, @Nullable Status status) {
    static final Kind<Rollout> KIND = Kinds.DEPLOYMENT.as(Rollout.class);

    record Spec(int replicas, Template template) {}

    record Template(Metadata metadata) {}

    record Status(long observedGeneration, int replicas, int updatedReplicas, int readyReplicas) {}

    String revision() {
        return spec.template().metadata().annotation(Children.REVISION).orElse("");
    }

    /** Returns whether every pod is of the present template, and ready. */
    boolean isComplete() {
        int wanted = spec.replicas();
        return new Status(metadata.generation(), wanted, wanted, wanted).equals(status);
    }
}
