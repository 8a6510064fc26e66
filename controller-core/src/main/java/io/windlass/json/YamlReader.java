package io.windlass.json;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * Builds trees from SnakeYAML's events, reading scalars as kubectl does. Its graph of nodes is left out, because that
 * takes several times the memory of a tree. One instance reads one input.
 */
final class YamlReader {
    private static final int MAX_DEPTH = 100;
    /** SnakeYAML's time for an unbroken run of text grows with the square of its length. */
    private static final int MAX_LINE = 1 << 20;

    private static final Set<String> TRUE_WORDS = Set.of("true", "yes", "on");

    private final Parser parser;
    private final Resolver resolver = new Resolver();
    private final Map<String, Anchored> anchors = new HashMap<>();
    // What has been read so far, with aliases expanded.
    private long values;
    private long characters;
    private int deepest;

    /** A tree with a name, and what each use of it adds. */
    private record Anchored(Json tree, long values, long characters, int height) {}

    YamlReader(String text) {
        if (text.lines().anyMatch(line -> line.length() > MAX_LINE)) {
            throw new JsonException("a line is over the limit of " + (MAX_LINE >> 20) + " MiB", null);
        }
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(Yaml.MAX_BYTES);
        this.parser = new ParserImpl(new StreamReader(text), options);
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
        List<JsonObject> merged = new ArrayList<>();
        while (!take(Event.ID.MappingEnd)) {
            Event start = parser.peekEvent();
            Json key = read(depth);
            if (key instanceof JsonObject || key instanceof JsonArray) {
                throw problem(start, "a key must be plain text");
            }
            String name = start instanceof ScalarEvent written
                    ? written.getValue()
                    : key instanceof Json.Text text ? text.value() : key.toString();
            Json value = read(depth);
            if (start instanceof ScalarEvent written && tagOf(written).equals(Tag.MERGE)) {
                merged.addAll(mappingsIn(value, start));
            } else if (fields.put(name, value) != null) {
                throw problem(start, "the key \"" + name + "\" appears twice");
            }
        }
        merged.forEach(mapping -> mapping.forEach(fields::putIfAbsent));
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

    private Tag tagOf(ScalarEvent scalar) {
        return scalar.getTag() == null || scalar.getTag().equals("!")
                ? resolver.resolve(
                        NodeId.scalar, scalar.getValue(), scalar.getImplicit().canOmitTagInPlainScalar())
                : new Tag(scalar.getTag().strip());
    }

    private Json scalar(ScalarEvent scalar) {
        String text = scalar.getValue();
        Tag tag = tagOf(scalar);
        if (tag.equals(Tag.NULL)) {
            return Json.Literal.NULL;
        }
        if (tag.equals(Tag.BOOL)) {
            return Json.of(TRUE_WORDS.contains(text.toLowerCase(Locale.ROOT)));
        }
        try {
            if (tag.equals(Tag.INT)) {
                return Json.of(Long.decode(text.replace("_", "")));
            }
            if (tag.equals(Tag.FLOAT)) {
                return new Json.Numeric(new BigDecimal(text.replace("_", "")).toString());
            }
        } catch (NumberFormatException e) {
            // Such as 12:30, which YAML 1.1 reads in base 60 and Kubernetes reads as text.
        }
        return Json.of(text);
    }

    private static int lineOf(Event event) {
        return event.getStartMark().getLine() + 1;
    }

    private static JsonException problem(Event event, String problem) {
        return new JsonException("line " + lineOf(event) + ": " + problem, null);
    }
}
