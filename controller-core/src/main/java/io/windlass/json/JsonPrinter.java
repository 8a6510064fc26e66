package io.windlass.json;

import java.util.HexFormat;

/** Writes a tree as compact JSON text. */
final class JsonPrinter {
    private JsonPrinter() {}

    static String print(Json json) {
        StringBuilder out = new StringBuilder(256);
        print(json, out);
        return out.toString();
    }

    private static void print(Json json, StringBuilder out) {
        if (json instanceof Json.Text text) {
            quote(text.value(), out);
        } else if (json instanceof JsonObject object) {
            out.append('{');
            for (int i = 0; i < object.keys.length; i++) {
                quote(object.keys[i], i == 0 ? out : out.append(','));
                print(object.values[i], out.append(':'));
            }
            out.append('}');
        } else if (json instanceof JsonArray array) {
            out.append('[');
            for (int i = 0; i < array.size(); i++) {
                print(array.get(i), i == 0 ? out : out.append(','));
            }
            out.append(']');
        } else {
            out.append(json);
        }
    }

    private static void quote(String text, StringBuilder out) {
        out.append('"');
        int copied = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            // JSON allows U+007F to U+009F raw, but an apply is read as YAML, which does not.
            if (c < ' '
                    || c == '"'
                    || c == '\\'
                    || (c >= 0x7f && (c <= 0x9f || isYamlBreakOrNonCharacter(c) || isLoneSurrogate(text, i)))) {
                out.append(text, copied, i).append(escape(c));
                copied = i + 1;
            }
        }
        (copied == 0 ? out.append(text) : out.append(text, copied, text.length())).append('"');
    }

    private static boolean isYamlBreakOrNonCharacter(char c) {
        return c == 0x2028 || c == 0x2029 || c >= 0xfffe;
    }

    /** UTF-8 cannot hold half of a pair, and Java's encoder would put a question mark in its place. */
    private static boolean isLoneSurrogate(String text, int index) {
        return Character.isSurrogate(text.charAt(index))
                && Character.isBmpCodePoint(text.codePointAt(index))
                && Character.isBmpCodePoint(text.codePointBefore(index + 1));
    }

    private static String escape(char c) {
        return switch (c) {
            case '"' -> "\\\"";
            case '\\' -> "\\\\";
            case '\n' -> "\\n";
            case '\t' -> "\\t";
            default -> "\\u" + HexFormat.of().toHexDigits(c);
        };
    }
}
