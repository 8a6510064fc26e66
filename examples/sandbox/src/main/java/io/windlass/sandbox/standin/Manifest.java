package io.windlass.sandbox.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.client.Client;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The stand-in's own YAML files. */
final class Manifest {
    private Manifest() {}

    static void apply(String name, Client client) {
        apply(name, Map.of(), client);
    }

    /** Applies the objects whose kinds the server has, with each {@code ${name}} filled in, and returns them. */
    @CanIgnoreReturnValue
    static List<Map.Entry<Kind<JsonObject>, ObjectKey>> apply(String name, Map<String, String> values, Client client) {
        String text = read(name);
        for (Map.Entry<String, String> value : values.entrySet()) {
            text = text.replace("${" + value.getKey() + "}", value.getValue());
        }
        List<Map.Entry<Kind<JsonObject>, ObjectKey>> applied = new ArrayList<>();
        for (JsonObject object : Yaml.objects(text)) {
            client.discovery()
                    .find(object.string("apiVersion"), object.string("kind"))
                    .ifPresent(kind -> applied.add(Map.entry(kind, ObjectKey.of(client.apply(kind, object)))));
        }
        return applied;
    }

    private static String read(String name) {
        try {
            return Resources.toString(Resources.getResource(Manifest.class, name), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + name, e);
        }
    }
}
