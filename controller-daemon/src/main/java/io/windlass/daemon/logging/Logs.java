package io.windlass.daemon.logging;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import io.windlass.json.JsonObject;
import io.windlass.stability.Internal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.Logger;
import org.slf4j.event.Level;
import org.slf4j.spi.MDCAdapter;

/** Not API. What is logged, and in which form. */
@Internal
public final class Logs implements ILoggerFactory {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);
    private static final int DEBUG_VERBOSITY = 4;
    private static final int TRACE_VERBOSITY = 6;

    /** The form of a line. */
    public enum Format {
        TEXT,
        JSON
    }

    private final MDCAdapter context;
    private final Consumer<String> sink;
    private volatile Level threshold = Level.INFO;
    private volatile Format format = Format.TEXT;

    Logs(MDCAdapter context, Consumer<String> sink) {
        this.context = context;
        this.sink = sink;
    }

    /** Sets the form, and the level from a klog verbosity. */
    public void configure(int verbosity, Format chosen) {
        threshold =
                verbosity >= TRACE_VERBOSITY ? Level.TRACE : verbosity >= DEBUG_VERBOSITY ? Level.DEBUG : Level.INFO;
        format = chosen;
    }

    /** Leaves out all but warnings and errors. */
    public void quieten() {
        threshold = Level.WARN;
    }

    /** Returns the text with its line breaks and other control characters escaped, so that it cannot forge a line. */
    public static String oneLine(String text) {
        StringBuilder line = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '\n') {
                line.append("\\n");
            } else if (Character.isISOControl(c) || c == '\u2028' || c == '\u2029') {
                line.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                line.append(c);
            }
        }
        return line.toString();
    }

    @Override
    public Logger getLogger(String name) {
        return new LineLogger(name, this);
    }

    boolean shows(Level level) {
        return level.toInt() >= threshold.toInt();
    }

    void write(Level level, String logger, String message, @Nullable Throwable error) {
        Map<String, String> fields = new TreeMap<>(requireNonNullElse(context.getCopyOfContextMap(), Map.of()));
        String time = TIME.format(Instant.now());
        String trace = error == null ? "" : Throwables.getStackTraceAsString(error);
        if (format == Format.JSON) {
            JsonObject line = JsonObject.EMPTY
                    .with("ts", time)
                    .with("level", level.name().toLowerCase(Locale.ROOT))
                    .with("logger", logger)
                    .with("msg", message);
            for (Map.Entry<String, String> field : fields.entrySet()) {
                line = line.has(field.getKey()) ? line : line.with(field.getKey(), String.valueOf(field.getValue()));
            }
            sink.accept((trace.isEmpty() ? line : line.with("stacktrace", trace)) + "\n");
        } else {
            StringBuilder line = new StringBuilder(time + " " + level + " " + logger + ": " + oneLine(message));
            fields.forEach((key, value) -> line.append(' ').append(oneLine(key + "=" + value)));
            trace.lines().forEach(frame -> line.append("\n    ").append(oneLine(frame.replace("\t", "  "))));
            sink.accept(line.append('\n').toString());
        }
    }
}
