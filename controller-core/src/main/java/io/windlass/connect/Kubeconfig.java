package io.windlass.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonException;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One or more kubeconfig files. As in kubectl, the first to define a name or the current context wins. */
final class Kubeconfig {
    private final String source;
    private final Map<String, Entry> clusters = new LinkedHashMap<>();
    private final Map<String, Entry> users = new LinkedHashMap<>();
    private final Map<String, Entry> contexts = new LinkedHashMap<>();
    private String currentContext = "";

    /** A cluster, user or context, and the folder that its relative paths start from. */
    record Entry(JsonObject fields, Path folder) {
        static final Entry NONE = new Entry(JsonObject.EMPTY, Path.of(""));

        /** Returns what {@code <field>-data} holds, else what the file named by {@code <field>} does. */
        Optional<String> content(String field) {
            String inline = fields.string(field + "-data");
            if (inline.isEmpty()) {
                return path(field).map(file -> Credentials.readText(field + " file", file));
            }
            try {
                return Optional.of(new String(Base64.getDecoder().decode(inline.replaceAll("\\s", "")), UTF_8));
            } catch (IllegalArgumentException e) {
                throw new ConnectionException("the kubeconfig's " + field + "-data is not base64; copy it again", e);
            }
        }

        Optional<Path> path(String field) {
            return Optional.of(fields.string(field))
                    .filter(name -> !name.isEmpty())
                    .map(folder::resolve);
        }
    }

    record Choice(Entry cluster, Entry user, String namespace) {}

    private Kubeconfig(String source) {
        this.source = source;
    }

    static Kubeconfig read(Path file) {
        Kubeconfig config = new Kubeconfig(file.toString());
        config.add(file);
        return config;
    }

    /** Reads the files of a {@code KUBECONFIG} value. Some may be missing, but not all. */
    static Kubeconfig merge(String listed) {
        List<Path> files = Stream.of(listed.split(File.pathSeparator))
                .filter(name -> !name.isEmpty())
                .map(Path::of)
                .filter(Files::exists)
                .toList();
        if (files.isEmpty()) {
            throw new ConnectionException("no file that KUBECONFIG names exists (" + listed + "); correct or unset it");
        }
        Kubeconfig config = new Kubeconfig(listed);
        files.forEach(config::add);
        return config;
    }

    private void add(Path file) {
        Path folder = requireNonNullElse(file.toAbsolutePath().getParent(), file);
        try (InputStream in = Files.newInputStream(file)) {
            for (JsonObject document : Yaml.objects(in)) {
                addEntries(document, "cluster", clusters, folder);
                addEntries(document, "user", users, folder);
                addEntries(document, "context", contexts, folder);
                currentContext = currentContext.isEmpty() ? text(document, "current-context") : currentContext;
            }
        } catch (IOException e) {
            throw ConnectionException.unreadable("kubeconfig", file, e);
        } catch (JsonException e) {
            throw new ConnectionException(
                    "the kubeconfig " + file + " is malformed (" + e.getMessage() + "); correct it", e);
        }
    }

    private static void addEntries(JsonObject document, String field, Map<String, Entry> entries, Path folder) {
        Json list = document.get(field + "s");
        if (list != null && !(list instanceof JsonArray) && !list.equals(Json.Literal.NULL)) {
            throw new JsonException(field + "s must be a list", null);
        }
        for (JsonObject entry : document.array(field + "s").objects()) {
            entries.putIfAbsent(text(entry, "name"), new Entry(entry.object(field), folder));
        }
    }

    /** A name such as 2024 is a number to YAML. */
    private static String text(JsonObject object, String field) {
        return object.get(field) instanceof Json.Numeric number ? number.literal() : object.string(field);
    }

    Choice select(String wantedContext, @Nullable String master) {
        String name = wantedContext.isEmpty() ? currentContext : wantedContext;
        if (name.isEmpty() && master == null) {
            throw new ConnectionException("the kubeconfig " + source
                    + " has no current-context; set it to one of its contexts " + contexts.keySet());
        }
        JsonObject context = find("context", name, contexts).fields();
        Entry cluster = find("cluster", text(context, "cluster"), clusters);
        if (master != null) {
            cluster = new Entry(cluster.fields().with("server", master), cluster.folder());
        }
        if (cluster.fields().string("server").isEmpty()) {
            throw new ConnectionException("the context \"" + name + "\" in the kubeconfig " + source
                    + " leads to no server; give its cluster one");
        }
        return new Choice(cluster, find("user", text(context, "user"), users), text(context, "namespace"));
    }

    private Entry find(String what, String name, Map<String, Entry> entries) {
        Entry entry = name.isEmpty() ? Entry.NONE : entries.get(name);
        if (entry == null) {
            throw new ConnectionException("the kubeconfig " + source + " has no " + what + " \"" + name
                    + "\"; add it, or use one of " + entries.keySet());
        }
        return entry;
    }
}
