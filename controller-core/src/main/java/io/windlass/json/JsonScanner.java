package io.windlass.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;

/**
 * Cuts UTF-8 into JSON's tokens. A scalar stays in the buffer as it was spelled, so one that the caller already knows
 * costs no decoding and no allocation. Not thread-safe.
 *
 * <p>Its errors name a place and never quote the input, which may hold a secret.
 */
final class JsonScanner {
    static final int END = -1;

    private static final int STREAM_BUFFER_BYTES = 16 << 10;
    private static final Pattern NUMBER = Pattern.compile("-?(?:0|[1-9]\\d*+)(?:\\.\\d++)?(?:[eE][+-]?\\d++)?");

    private final InputStream source;
    private byte[] buffer;
    // The unread bytes lie between these two. The scalar that was just scanned ends at the position.
    private int position;
    private int limit;
    private boolean ended;

    private int scalarStart;
    private int scalarHash;

    private int line = 1;
    /** Where the line starts, counted from the buffer's start. It is negative once that part has been dropped. */
    private long lineStart;

    JsonScanner(InputStream source) {
        this.source = source;
        this.buffer = new byte[STREAM_BUFFER_BYTES];
    }

    JsonScanner(byte[] whole) {
        this.source = InputStream.nullInputStream();
        this.buffer = whole;
        this.limit = whole.length;
        this.ended = true;
    }

    /** Returns the first byte of the next token without taking it, or {@link #END}. */
    int peek() throws IOException {
        return position < limit && buffer[position] > ' ' ? buffer[position] : peekPastSpace();
    }

    private int peekPastSpace() throws IOException {
        for (; position < limit || fill(); position++) {
            byte next = buffer[position];
            if (next == '\n') {
                line++;
                lineStart = position + 1L;
            } else if (next != ' ' && next != '\t' && next != '\r') {
                return next & 0xff;
            }
        }
        return END;
    }

    /** Takes the next token if it is this punctuation mark. */
    boolean take(char mark) throws IOException {
        if (peek() != mark) {
            return false;
        }
        position++;
        return true;
    }

    /** Takes the next string, number or keyword, which the methods below then describe. */
    void scanScalar() throws IOException {
        int length = peek() == '"' ? measureString() : measureWord();
        scalarStart = position;
        position += length;
    }

    private int measureString() throws IOException {
        int length = 1;
        int hash = 0;
        do {
            byte[] bytes = buffer;
            int end = limit;
            int at = position + length;
            for (; at < end; at++) {
                byte next = bytes[at];
                if (next == '"') {
                    scalarHash = hash;
                    return at + 1 - position;
                }
                hash = 31 * hash + next;
                if (next == '\\') {
                    at++;
                }
            }
            length = at - position;
        } while (fill());
        throw malformed("a string is not closed");
    }

    private int measureWord() throws IOException {
        int length = 0;
        scalarHash = 0;
        for (; (position + length < limit || fill()) && isInWord(buffer[position + length]); length++) {
            scalarHash = 31 * scalarHash + buffer[position + length];
        }
        if (length == 0) {
            throw malformed("expected a value");
        }
        return length;
    }

    private static boolean isInWord(byte next) {
        return (next >= 'a' && next <= 'z')
                || (next >= '0' && next <= '9')
                || next == '-'
                || next == '+'
                || next == '.'
                || next == 'E';
    }

    int scalarHash() {
        return scalarHash;
    }

    int scalarLength() {
        return position - scalarStart;
    }

    boolean scalarIs(byte[] spelling) {
        return Arrays.equals(spelling, 0, spelling.length, buffer, scalarStart, position);
    }

    byte[] scalarSpelling() {
        return Arrays.copyOfRange(buffer, scalarStart, position);
    }

    /** Checks and decodes the scalar. */
    Json scalar() throws IOException {
        if (buffer[scalarStart] == '"') {
            return Json.of(string());
        }
        String word = text(scalarStart, position);
        return switch (word) {
            case "true" -> Json.Literal.TRUE;
            case "false" -> Json.Literal.FALSE;
            case "null" -> Json.Literal.NULL;
            default -> {
                if (!NUMBER.matcher(word).matches()) {
                    throw malformed("expected a value", scalarStart);
                }
                yield new Json.Numeric(word);
            }
        };
    }

    /** Checks and decodes a scalar that is a string. */
    String string() throws IOException {
        int end = position - 1;
        int plainEnd = endOfPlainText(scalarStart + 1, end);
        String start = text(scalarStart + 1, plainEnd);
        if (plainEnd == end) {
            return start;
        }
        StringBuilder whole = new StringBuilder(scalarLength()).append(start);
        while (plainEnd < end) {
            whole.append(unescape(plainEnd, end));
            int next = plainEnd + (buffer[plainEnd + 1] == 'u' ? 6 : 2);
            plainEnd = endOfPlainText(next, end);
            whole.append(text(next, plainEnd));
        }
        return whole.toString();
    }

    private int endOfPlainText(int from, int end) throws IOException {
        byte[] bytes = buffer;
        int at = from;
        for (; at < end && bytes[at] != '\\'; at++) {
            if ((bytes[at] & 0xff) < ' ') {
                throw malformed("a control character is not escaped", at);
            }
        }
        return at;
    }

    private char unescape(int backslash, int end) throws IOException {
        int named = "\"\\/bfnrt".indexOf(buffer[backslash + 1]);
        if (named >= 0) {
            return "\"\\/\b\f\n\r\t".charAt(named);
        }
        if (buffer[backslash + 1] == 'u' && backslash + 6 <= end) {
            String digits = text(backslash + 2, backslash + 6);
            if (digits.chars().allMatch(HexFormat::isHexDigit)) {
                return (char) HexFormat.fromHexDigits(digits);
            }
        }
        throw malformed("an escape is not valid", backslash);
    }

    private String text(int from, int to) {
        return new String(buffer, from, to - from, UTF_8);
    }

    /** Passes over the next value. Inside a list or an object it follows only quotes and brackets. */
    void skipValue() throws IOException {
        if (take('{') || take('[')) {
            skipOut(1);
        } else {
            scanScalar();
        }
    }

    /** Passes over the rest of this many lists and objects that are open. */
    void skipOut(int open) throws IOException {
        for (int depth = open; depth > 0; ) {
            if (position == limit && !fill()) {
                throw malformed("a list or an object is not closed");
            }
            byte next = buffer[position];
            int length = next == '"' ? measureString() : 1;
            position += length;
            if (next == '{' || next == '[') {
                depth++;
            } else if (next == '}' || next == ']') {
                depth--;
            }
        }
    }

    /** Reads more, and keeps the unread bytes. Returns false at the end of the input. */
    private boolean fill() throws IOException {
        if (ended) {
            return false;
        }
        if (position > 0) {
            System.arraycopy(buffer, position, buffer, 0, limit - position);
            lineStart -= position;
            limit -= position;
            position = 0;
        } else if (limit == buffer.length) {
            buffer = Arrays.copyOf(buffer, 2 * limit);
        }
        int count = source.read(buffer, limit, buffer.length - limit);
        ended = count < 0;
        limit += Math.max(0, count);
        return !ended;
    }

    IOException malformed(String problem) {
        return malformed(problem, position);
    }

    private IOException malformed(String problem, int at) {
        return new IOException(problem + " at line " + line + " column " + (at - lineStart + 1));
    }
}
