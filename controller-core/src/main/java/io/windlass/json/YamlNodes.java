package io.windlass.json;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Turns trees into SnakeYAML's nodes, in a style that kubectl reads back as they were. */
final class YamlNodes {

    /** Unquoted, a reader turns the line breaks among these into plain ones or spaces, and drops a byte order mark. */
    private static final Pattern CHANGED_BY_READER = Pattern.compile("[\\r\\x85\\x{2028}\\x{2029}\\x{feff}]");

    /** Half a surrogate pair. SnakeYAML would join it with the next character; the API server stores U+FFFD for it. */
    private static final Pattern LONE_SURROGATE = Pattern.compile("\\p{Cs}");

    private YamlNodes() {}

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
            boolean needsQuotes = !YamlScalars.plain(text.value()).equals(Optional.of(text))
                    || CHANGED_BY_READER.matcher(text.value()).find();
            ScalarStyle style = needsQuotes
                    ? ScalarStyle.DOUBLE_QUOTED
                    : text.value().contains("\n") ? ScalarStyle.LITERAL : ScalarStyle.PLAIN;
            return new ScalarNode(
                    Tag.STR, LONE_SURROGATE.matcher(text.value()).replaceAll("\ufffd"), null, null, style);
        }
        Tag tag = value instanceof Json.Numeric number
                ? (number.literal().matches("-?\\d+") ? Tag.INT : Tag.FLOAT)
                : value.equals(Json.Literal.NULL) ? Tag.NULL : Tag.BOOL;
        return new ScalarNode(tag, value.toString(), null, null, ScalarStyle.PLAIN);
    }
}
