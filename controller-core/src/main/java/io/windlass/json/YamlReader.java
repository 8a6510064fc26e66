package io.windlass.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;

/**
 * Builds trees from SnakeYAML's events, reading scalars as kubectl does. Its graph of nodes is left out, because that
 * takes several times the memory of a tree. One instance reads one input.
 */
final class YamlReader {
    private static final int MAX_DEPTH = 100;
    /** SnakeYAML's time for an unbroken run of text grows with the square of its length. */
    private static final int MAX_LINE = 1 << 20;

    private final Dialect dialect;
    private final Parser parser;

    private final Map<String, Anchored> anchors = new HashMap<>();
    // What has been read so far, with aliases expanded.
    private long values;
    private long characters;
    private int deepest;

    /** A tree with a name, and what each use of it adds. */
    private record Anchored(Json tree, long values, long characters, int height) {}

    /** Whose reading of the text is wanted. */
    enum Dialect {
        KUBECTL,
        /** Keys, {@code y}, {@code n} and {@code 1.10} stay as they are written, and a key beats any merge. */
        SETTINGS
    }

    YamlReader(String text, Dialect dialect) {
        this.dialect = dialect;
        if (text.lines().anyMatch(line -> line.length() > MAX_LINE)) {
            throw new JsonException("a line is over the limit of " + (MAX_LINE >> 20) + " MiB", null);
        }
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(Yaml.MAX_BYTES);
        this.parser = new ParserImpl(new TabScanner(text, options));
    }

    List<Yaml.Document> documents() {
        List<Yaml.Document> documents = new ArrayList<>();
        while (!parser.checkEvent(Event.ID.StreamEnd)) {
            if (parser.getEvent().is(Event.ID.DocumentStart)) {
                anchors.clear();
                int line = lineOf(parser.peekEvent());
                Json value = read(0);
                if (!value.equals(Json.Literal.NULL)) {
                    documents.add(new Yaml.Document(value, line));
                }
            }
        }
        return List.copyOf(documents);
    }

    private Json read(int depth) {
        NodeEvent event = (NodeEvent) parser.getEvent();
        if (event instanceof AliasEvent) {
            return expand(event, depth);
        }
        long valuesBefore = values;
        long charactersBefore = characters;
        int deepestBefore = deepest;
        deepest = depth;
        Json tree;
        if (event instanceof ScalarEvent scalar) {
            charge(event, 1, scalar.getValue().length(), depth);
            tree = scalar(scalar);
        } else {
            charge(event, 1, 0, depth + 1);
            tree = event.is(Event.ID.SequenceStart) ? readSequence(depth + 1) : readMapping(depth + 1);
        }
        if (event.getAnchor() != null) {
            anchors.put(
                    event.getAnchor(),
                    new Anchored(tree, values - valuesBefore, characters - charactersBefore, deepest - depth));
            // An anchor takes more memory than the value that it names.
            charge(event, 2, 0, depth);
        }
        deepest = Math.max(deepest, deepestBefore);
        return tree;
    }

    private Json expand(NodeEvent alias, int depth) {
        Anchored anchored = anchors.get(alias.getAnchor());
        if (anchored == null) {
            throw problem(alias, "an alias names no anchor that is complete before it");
        }
        charge(alias, anchored.values(), anchored.characters(), depth + anchored.height());
        return anchored.tree();
    }

    private void charge(Event event, long moreValues, long moreCharacters, int depth) {
        values += moreValues;
        characters += moreCharacters;
        deepest = Math.max(deepest, depth);
        String excess = event instanceof AliasEvent
                ? "aliases expand to over the limit of "
                : "the input is over the limit of ";
        if (values > JsonParser.MAX_VALUES) {
            throw problem(event, excess + JsonParser.MAX_VALUES + " values");
        }
        if (characters > Yaml.MAX_BYTES) {
            throw problem(event, excess + (Yaml.MAX_BYTES >> 20) + " MiB");
        }
        if (depth > MAX_DEPTH) {
            throw problem(event, "nesting is over the limit of " + MAX_DEPTH + " levels");
        }
    }

    private JsonArray readSequence(int depth) {
        List<Json> elements = new ArrayList<>();
        while (!take(Event.ID.SequenceEnd)) {
            elements.add(read(depth));
        }
        return JsonArray.of(elements);
    }

    private JsonObject readMapping(int depth) {
        Map<String, Json> fields = new HashMap<>();
        Set<String> own = new HashSet<>();
        while (!take(Event.ID.MappingEnd)) {
            Event start = parser.peekEvent();
            Json key = read(depth);
            if (key instanceof JsonObject || key instanceof JsonArray) {
                throw problem(start, "a key must be plain text");
            }
            if (dialect == Dialect.SETTINGS && start instanceof ScalarEvent written) {
                key = Json.of(written.getValue());
            } else if (key.equals(Json.Literal.NULL)) {
                throw problem(start, "a key cannot be null: put it in quotes");
            }
            String name = key instanceof Json.Text text ? text.value() : key.toString();
            Json value = read(depth);
            if (start instanceof ScalarEvent written && written.isPlain() && name.equals("<<")) {
                if (dialect == Dialect.KUBECTL) {
                    // Unlike the YAML specification, kubectl lets a {@code <<} merge override the keys above it.
                    Lists.reverse(mappingsIn(value, start)).forEach(mapping -> mapping.forEach(fields::put));
                } else {
                    mappingsIn(value, start).forEach(mapping -> mapping.forEach(fields::putIfAbsent));
                }
            } else if (own.add(name)) {
                fields.put(name, value);
            } else {
                throw problem(start, "the key \"" + name + "\" appears twice");
            }
        }
        return JsonObject.of(fields);
    }

    private static List<JsonObject> mappingsIn(Json merge, Event place) {
        JsonArray all = merge instanceof JsonArray many ? many : JsonArray.of(merge);
        if (all.objects().size() != all.size()) {
            throw problem(place, "<< takes a mapping or a list of mappings");
        }
        return all.objects();
    }

    private boolean take(Event.ID end) {
        return parser.checkEvent(end) && parser.getEvent().is(end);
    }

    private Json scalar(ScalarEvent scalar) {
        String text = scalar.getValue();
        // Compared as text, since Tag's constructor throws on some that the parser lets through.
        String tag = scalar.getTag();
        if (Tag.BINARY.getValue().equals(tag)) {
            try {
                return Json.of(new String(Base64.getMimeDecoder().decode(text), UTF_8));
            } catch (IllegalArgumentException e) {
                throw problem(scalar, "a !!binary value is not base64");
            }
        }
        boolean typed = tag == null
                ? scalar.isPlain()
                : Stream.of(Tag.NULL, Tag.BOOL, Tag.INT, Tag.FLOAT)
                        .map(Tag::getValue)
                        .anyMatch(tag::equals);
        if (!typed) {
            return Json.of(text);
        }
        return dialect == Dialect.SETTINGS
                ? YamlScalars.setting(text)
                : YamlScalars.plain(text)
                        .orElseThrow(() -> problem(scalar, "JSON has no infinity and no NaN: put it in quotes"));
    }

    private static int lineOf(Event event) {
        return event.getStartMark().getLine() + 1;
    }

    private static JsonException problem(Event event, String problem) {
        return new JsonException("line " + lineOf(event) + ": " + problem, null);
    }
}
