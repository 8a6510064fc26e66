package io.windlass.json;

import io.windlass.stability.Internal;
import io.windlass.text.TextReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;

/**
 * Reads YAML or JSON as people save it: several documents, comments, anchors, a byte order mark, UTF-16 and CRLF.
 * Scalars, keys and merges are read as kubectl reads them.
 *
 * <p>Input is limited to 8 MiB and 500,000 keys and values, also once aliases are expanded. YAML may have 100 levels of
 * nesting and lines of 1 MiB, and JSON 255 levels.
 */
public final class Yaml {
    static final int MAX_BYTES = 8 << 20;

    private Yaml() {}

    /**
     * One document of a file.
     *
     * @param line where it starts, counted from 1
     */
    public record Document(Json value, int line) {}

    /**
     * Reads every document that is not empty. The stream is left open.
     *
     * @throws JsonException if the input is malformed or over a limit, with the line and the cause
     */
    public static List<Document> documents(InputStream in) throws IOException {
        return documents(textOf(in));
    }

    /** Reads a file of settings, in which a name such as {@code n} and a version such as {@code 1.10} stay text. */
    @Internal
    public static List<Document> settings(InputStream in) throws IOException {
        return documents(textOf(in), YamlReader.Dialect.SETTINGS);
    }

    private static String textOf(InputStream in) throws IOException {
        try {
            return TextReader.read(in, MAX_BYTES >> 20);
        } catch (TextReader.BadTextException e) {
            throw new JsonException(String.valueOf(e.getMessage()), e);
        }
    }

    /**
     * Reads every document that is not empty.
     *
     * @throws JsonException if the text is malformed or over a limit, with the line and the cause
     */
    public static List<Document> documents(String text) {
        return documents(text, YamlReader.Dialect.KUBECTL);
    }

    private static List<Document> documents(String text, YamlReader.Dialect dialect) {
        if (text.stripLeading().startsWith("{")) {
            try {
                // JSON may be indented with tabs and may escape a slash. YAML allows neither.
                return List.of(new Document(Json.parse(text), 1));
            } catch (JsonException notJson) {
                if (notJson.getCause() instanceof JsonParser.OverLimit) {
                    throw notJson;
                }
                // It may be YAML's flow style, and if not, the YAML parser names the line.
            }
        }
        try {
            return new YamlReader(text, dialect).documents();
        } catch (MarkedYAMLException e) {
            // The parser's own message quotes the line, which may hold a secret.
            String context = e.getContext() == null ? "" : " " + e.getContext();
            throw new JsonException(
                    "line " + (e.getProblemMark().getLine() + 1) + ": " + e.getProblem() + context, null);
        } catch (NumberFormatException e) {
            // SnakeYAML does not check these itself.
            throw new JsonException("a \\x, \\u or \\U escape in double quotes is cut short or too large", e);
        } catch (YAMLException e) {
            throw new JsonException(String.valueOf(e.getMessage()), e);
        }
    }

    /**
     * Reads Kubernetes objects: each document, or the items of one that is a {@code List}.
     *
     * @throws JsonException if the text is malformed or a document is not an object
     */
    public static List<JsonObject> objects(String text) {
        return objects(documents(text));
    }

    /**
     * Reads Kubernetes objects as {@link #objects(String)} does. The stream is left open.
     *
     * @throws JsonException if the input is malformed or a document is not an object
     */
    public static List<JsonObject> objects(InputStream in) throws IOException {
        return objects(documents(in));
    }

    private static List<JsonObject> objects(List<Document> documents) {
        List<JsonObject> objects = new ArrayList<>();
        for (Document document : documents) {
            if (!(document.value() instanceof JsonObject object)) {
                throw Binding.mismatch("an object", document.value()).under("line " + document.line());
            }
            boolean isList = object.string("kind").endsWith("List") && object.has("items");
            objects.addAll(isList ? object.array("items").objects() : List.of(object));
        }
        return List.copyOf(objects);
    }

    /** Writes one document in block style. */
    public static String print(Json value) {
        DumperOptions options = new DumperOptions();
        options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        options.setSplitLines(false);
        options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
        StringWriter out = new StringWriter();
        new org.yaml.snakeyaml.Yaml(options).serialize(YamlNodes.toNode(value), out);
        return out.toString();
    }
}
