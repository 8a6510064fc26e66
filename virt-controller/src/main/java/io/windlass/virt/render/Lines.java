package io.windlass.virt.render;

import java.io.StringReader;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/**
 * Finds a field in the text of a document. A tree keeps no positions, so the text is parsed again when there is a
 * mistake to point at.
 *
 * @param text the whole file, which has been read once and so is within the limits
 * @param start the line where the document starts
 */
record Lines(String text, int start) {
    private static final Pattern INDEX = Pattern.compile("\\[(\\d{1,9})]");

    /** Returns the line of the field whose path the message begins with, or of the nearest one above it that exists. */
    int of(String message) {
        // YAML holds all of JSON but tabs and an escaped slash.
        boolean isJson = text.stripLeading().startsWith("{");
        String yaml = isJson ? text.replace('\t', ' ').replace("\\/", "/") : text;
        try {
            for (Node document : new Yaml(unlimited()).composeAll(new StringReader(yaml))) {
                if (lineOf(document) >= start) {
                    return follow(document, message, start);
                }
            }
        } catch (YAMLException jsonThatIsNoYaml) {
            // The document's own line will do.
        }
        return start;
    }

    private static LoaderOptions unlimited() {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(Integer.MAX_VALUE);
        options.setNestingDepthLimit(Integer.MAX_VALUE);
        options.setMaxAliasesForCollections(Integer.MAX_VALUE);
        return options;
    }

    private static int follow(Node node, String path, int line) {
        String rest = path.startsWith(".") ? path.substring(1) : path;
        Matcher index = INDEX.matcher(rest);
        if (node instanceof SequenceNode list && index.lookingAt()) {
            return list.getValue().stream()
                    .skip(Integer.parseInt(index.group(1)))
                    .findFirst()
                    .map(entry -> follow(entry, rest.substring(index.end()), lineOf(entry)))
                    .orElse(line);
        }
        return field(node, rest)
                .map(field -> follow(field.value(), rest.substring(field.name().length()), field.line()))
                .orElse(line);
    }

    private record Field(String name, int line, Node value) {}

    /** A label's key may hold dots, so the longest name that fits is the one. */
    private static Optional<Field> field(Node node, String path) {
        if (!(node instanceof MappingNode mapping)) {
            return Optional.empty();
        }
        return mapping.getValue().stream()
                .map(entry -> new Field(
                        ((ScalarNode) entry.getKeyNode()).getValue(), lineOf(entry.getKeyNode()), entry.getValueNode()))
                .filter(field -> !field.name().isEmpty() && beginsWithStep(path, field.name()))
                .max(Comparator.comparingInt(field -> field.name().length()));
    }

    private static boolean beginsWithStep(String path, String name) {
        return path.startsWith(name)
                && (path.length() == name.length() || ".[: ".indexOf(path.charAt(name.length())) >= 0);
    }

    private static int lineOf(Node node) {
        return node.getStartMark().getLine() + 1;
    }
}
