package io.windlass.json;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Converts between SnakeYAML's node graph and trees, reading scalars as kubectl does. One instance reads one input. */
final class YamlNodes {
    static final int MAX_DEPTH = 100;
    static final int MAX_VALUES = 500_000;

    private static final Set<String> TRUE_WORDS = Set.of("true", "yes", "on");
    /** Strings that Go's parser takes for a boolean or a number, although SnakeYAML would write them bare. */
    private static final Pattern MISREAD_BY_GO =
            Pattern.compile("[yYnN]|[-+]?(0[oObBxX]\\w+|[\\d_.]+([eE][-+]?\\d+)?)");

    /** A reader turns these into plain line breaks or spaces, unless they are escaped. */
    private static final Pattern OTHER_LINE_BREAKS = Pattern.compile("[\\r\\x85\\x{2028}\\x{2029}]");

    private int composed;
    private int converted;

    /** Counts nodes while they are made: a short text can hold more of them than a small heap can. */
    List<Node> compose(String text, LoaderOptions options) {
        Resolver counting = new Resolver() {
            @Override
            public Tag resolve(NodeId kind, String value, boolean implicit) {
                if (++composed > MAX_VALUES) {
                    throw new JsonException("the input is over the limit of " + MAX_VALUES + " values", null);
                }
                return super.resolve(kind, value, implicit);
            }
        };
        Composer composer = new Composer(new ParserImpl(new StreamReader(text), options), counting, options);
        List<Node> documents = new ArrayList<>();
        while (composer.checkNode()) {
            documents.add(composer.getNode());
        }
        return documents;
    }

    Json convert(Node node) {
        return convert(node, 0);
    }

    private Json convert(Node node, int depth) {
        if (++converted > MAX_VALUES) {
            throw problem(node, "aliases expand to over the limit of " + MAX_VALUES + " values");
        }
        if (depth > MAX_DEPTH) {
            throw problem(node, "nesting is over the limit of " + MAX_DEPTH + " levels");
        }
        if (node instanceof SequenceNode sequence) {
            return JsonArray.of(sequence.getValue().stream()
                    .map(entry -> convert(entry, depth + 1))
                    .toList());
        }
        return node instanceof MappingNode mapping ? convertMapping(mapping, depth) : convertScalar((ScalarNode) node);
    }

    private JsonObject convertMapping(MappingNode mapping, int depth) {
        Map<String, Json> fields = new HashMap<>();
        Set<String> written = new HashSet<>();
        for (NodeTuple tuple : mapping.getValue()) {
            if (!(tuple.getKeyNode() instanceof ScalarNode key)) {
                throw problem(tuple.getKeyNode(), "a key must be plain text");
            }
            Json value = convert(tuple.getValueNode(), depth + 1);
            if (key.getTag().equals(Tag.MERGE)) {
                (value instanceof JsonArray many ? many : JsonArray.of(value))
                        .objects()
                        .forEach(merged -> merged.forEach(fields::putIfAbsent));
            } else if (written.add(key.getValue())) {
                fields.put(key.getValue(), value);
            } else {
                throw problem(key, "the key \"" + key.getValue() + "\" appears twice");
            }
        }
        return JsonObject.of(fields);
    }

    private static Json convertScalar(ScalarNode node) {
        String text = node.getValue();
        if (node.getTag().equals(Tag.NULL)) {
            return Json.Literal.NULL;
        }
        if (node.getTag().equals(Tag.BOOL)) {
            return Json.of(TRUE_WORDS.contains(text.toLowerCase(Locale.ROOT)));
        }
        try {
            if (node.getTag().equals(Tag.INT)) {
                return Json.of(Long.decode(text.replace("_", "")));
            }
            if (node.getTag().equals(Tag.FLOAT)) {
                return new Json.Numeric(new BigDecimal(text.replace("_", "")).toString());
            }
        } catch (NumberFormatException e) {
            // Such as 12:30, which YAML 1.1 reads in base 60 and Kubernetes reads as text.
        }
        return Json.of(text);
    }

    private static JsonException problem(Node node, String problem) {
        return new JsonException("line " + (node.getStartMark().getLine() + 1) + ": " + problem, null);
    }

    static Node toNode(Json value) {
        if (value instanceof JsonObject object) {
            List<NodeTuple> fields = new ArrayList<>();
            object.forEach((key, field) -> fields.add(new NodeTuple(toNode(Json.of(key)), toNode(field))));
            return new MappingNode(Tag.MAP, fields, FlowStyle.BLOCK);
        }
        if (value instanceof JsonArray array) {
            return new SequenceNode(
                    Tag.SEQ, array.elements().stream().map(YamlNodes::toNode).toList(), FlowStyle.BLOCK);
        }
        if (value instanceof Json.Text text) {
            boolean needsQuotes = MISREAD_BY_GO.matcher(text.value()).matches()
                    || OTHER_LINE_BREAKS.matcher(text.value()).find();
            ScalarStyle style = needsQuotes
                    ? ScalarStyle.DOUBLE_QUOTED
                    : text.value().contains("\n") ? ScalarStyle.LITERAL : ScalarStyle.PLAIN;
            return new ScalarNode(Tag.STR, text.value(), null, null, style);
        }
        Tag tag = value instanceof Json.Numeric number
                ? (number.literal().matches("-?\\d+") ? Tag.INT : Tag.FLOAT)
                : value.equals(Json.Literal.NULL) ? Tag.NULL : Tag.BOOL;
        return new ScalarNode(tag, value.toString(), null, null, ScalarStyle.PLAIN);
    }
}
