package io.windlass.virt.render;

import io.windlass.daemon.DaemonException;
import io.windlass.json.Codec;
import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonException;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One object from a file.
 *
 * @param place the file, and the line where the object's document starts
 */
record Manifest(JsonObject object, String place) {
    /** Decoded only so that a value of the wrong type is reported, where the tree's getters would pass over it. */
    private record Head(@Nullable String kind, @Nullable Meta metadata) {}

    private record Meta(
            @Nullable String name,
            @Nullable String namespace,
            Map<String, String> labels,
            Map<String, String> annotations) {}

    /** Reads a file, or the stream for {@code -}. An object without a namespace gets the given one. */
    static List<Manifest> readAll(String file, InputStream standardInput, String namespace) {
        String source = file.equals("-") ? "standard input" : file;
        List<Manifest> manifests = new ArrayList<>();
        for (Yaml.Document document : documents(file, source, standardInput)) {
            collect(document.value(), source + ": line " + document.line(), namespace, manifests);
        }
        return manifests;
    }

    private static List<Yaml.Document> documents(String file, String source, InputStream standardInput) {
        try {
            if (file.equals("-")) {
                return Yaml.documents(standardInput);
            }
            try (InputStream in = Files.newInputStream(Path.of(file))) {
                return Yaml.documents(in);
            }
        } catch (NoSuchFileException e) {
            throw new DaemonException(source + ": there is no such file", e);
        } catch (AccessDeniedException e) {
            throw new DaemonException(source + ": you may not read it", e);
        } catch (IOException | InvalidPathException | JsonException e) {
            throw new DaemonException(source + ": " + e.getMessage(), e);
        }
    }

    private static void collect(Json value, String place, String namespace, List<Manifest> manifests) {
        Json items =
                value instanceof JsonObject list && list.string("kind").endsWith("List") ? list.get("items") : value;
        if (items instanceof JsonArray array) {
            for (int i = 0; i < array.size(); i++) {
                collect(array.get(i), place + ", item " + (i + 1), namespace, manifests);
            }
        } else {
            manifests.add(new Manifest(checked(value, place, namespace), place));
        }
    }

    private static JsonObject checked(Json value, String place, String namespace) {
        JsonObject object;
        try {
            object = Codec.decode(value, JsonObject.class);
            Codec.decode(object, Head.class);
        } catch (JsonException e) {
            throw new DaemonException(place + ": " + e.getMessage(), e);
        }
        if (object.string("kind").isEmpty()) {
            throw new DaemonException(place + ": this document has no kind, so it is not a Kubernetes object");
        }
        boolean placed = object.string("kind").equals("Namespace")
                || !Metadata.of(object).namespace().isEmpty();
        return placed ? object : object.edit("metadata", metadata -> metadata.with("namespace", namespace));
    }

    boolean is(Kind<?> kind) {
        return object.string("kind").equals(kind.resource().kind());
    }

    Metadata metadata() {
        return Metadata.of(object);
    }

    String title() {
        return object.string("kind") + " " + metadata().key();
    }
}
