package io.windlass.guarantees;

import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;

/** A custom resource for the library's own tests. */
record Widget(Metadata metadata, Spec spec, Status status) {
    static final Kind<Widget> KIND = Kind.of("example.com/v1", "Widget", "widgets", Widget.class);

    record Spec(int size) {}

    record Status(String phase) {}

    static Widget named(String name, int size) {
        return new Widget(Metadata.named("default", name), new Spec(size), null);
    }

    String phase() {
        return status == null ? "" : status.phase();
    }

    Widget resized(int size) {
        return new Widget(metadata, new Spec(size), status);
    }

    static V1ConfigMap child(String name) {
        return new V1ConfigMap().metadata(new V1ObjectMeta().name(name));
    }
}
