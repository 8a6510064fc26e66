package io.windlass.connect;

import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import io.windlass.client.ApiException;
import io.windlass.client.Request;
import io.windlass.client.WatchEvent;
import io.windlass.json.JsonException;
import io.windlass.json.JsonObject;
import io.windlass.json.JsonParser;
import io.windlass.json.Trim;
import io.windlass.resource.ResourceType;
import java.io.EOFException;
import java.io.IOException;
import java.io.StringReader;
import java.util.function.Consumer;
import okhttp3.Response;
import okio.BufferedSource;
import org.jspecify.annotations.Nullable;

/** Decodes what the server sends, one object at a time. */
final class HttpAnswers {
    /** etcd stores at most 1.5 MiB an object by default. */
    static final int MAX_EVENT_BYTES = 16 << 20;

    private static final int MAX_ERROR_BYTES = 64 << 10;
    private static final int MAX_QUOTED_CHARS = 200;

    private final JsonParser parser = JsonParser.sharing();

    static Trim withoutManagedFields(Trim trim) {
        return trim.andDropping("metadata.managedFields");
    }

    JsonObject object(Response response, Trim trim) throws IOException {
        return readObject(new JsonReader(response.body().charStream()), trim);
    }

    JsonObject page(Response response, ResourceType type, Trim trim, Consumer<JsonObject> sink) throws IOException {
        JsonReader in = new JsonReader(response.body().charStream());
        JsonObject metadata = null;
        expect(in, JsonToken.BEGIN_OBJECT).beginObject();
        while (in.hasNext()) {
            String field = in.nextName();
            if (field.equals("metadata")) {
                metadata = readObject(in, Trim.NOTHING);
            } else if (field.equals("items") && in.peek() == JsonToken.BEGIN_ARRAY) {
                in.beginArray();
                while (in.hasNext()) {
                    sink.accept(stamp(type, readObject(in, trim)));
                }
                in.endArray();
            } else {
                in.skipValue();
            }
        }
        if (metadata == null) {
            // Taking this for an empty list would delete everything from a cache.
            throw new IOException("the answer is not a Kubernetes list");
        }
        return metadata;
    }

    /**
     * Returns the next event of a watch, or null at its end.
     *
     * @throws ApiException if the event is an error
     */
    @Nullable
    WatchEvent event(BufferedSource source, Request request, Trim trim) throws IOException {
        while (!source.exhausted()) {
            String line = line(source);
            WatchEvent event = line.isBlank() ? null : parseEvent(line, request, trim);
            if (event != null) {
                return event;
            }
        }
        return null;
    }

    private static String line(BufferedSource source) throws IOException {
        long end = source.indexOf((byte) '\n', 0, MAX_EVENT_BYTES);
        if (end < 0) {
            throw source.getBuffer().size() < MAX_EVENT_BYTES
                    ? new EOFException("the stream ended inside an event")
                    : new UnreadableEvent("an event is over the limit of " + (MAX_EVENT_BYTES >> 20) + " MiB", null);
        }
        return source.readUtf8(end + 1);
    }

    private @Nullable WatchEvent parseEvent(String line, Request request, Trim trim) throws IOException {
        String type = "";
        JsonObject object = JsonObject.EMPTY;
        try (JsonReader in = new JsonReader(new StringReader(line))) {
            in.beginObject();
            while (in.hasNext()) {
                switch (in.nextName()) {
                    case "type" -> type = in.nextString();
                    case "object" -> object = readObject(in, type.equals("ERROR") ? Trim.NOTHING : trim);
                    default -> in.skipValue();
                }
            }
        } catch (IOException | IllegalStateException e) {
            throw new UnreadableEvent("an event is not JSON", e);
        }
        return switch (type) {
            case "ADDED", "MODIFIED", "DELETED", "BOOKMARK" ->
                new WatchEvent(WatchEvent.Type.valueOf(type), stamp(request.type(), object));
            case "ERROR" -> throw ApiException.of(request, object);
            default -> null;
        };
    }

    /** Watching again from the same version would meet the same event, so the watcher has to list instead. */
    static final class UnreadableEvent extends IOException {
        private static final long serialVersionUID = 1L;

        UnreadableEvent(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    /** Returns the {@code Status} of a failure, or makes one up if a proxy answered in the server's place. */
    static JsonObject status(Response response) throws IOException {
        String text = response.peekBody(MAX_ERROR_BYTES).string();
        try {
            JsonObject status = JsonObject.parse(text);
            if (!status.string("message").isEmpty()) {
                return status.with("code", response.code());
            }
        } catch (JsonException notAStatus) {
            // Quoted below.
        }
        String excerpt = text.substring(0, Math.min(text.length(), MAX_QUOTED_CHARS))
                .replaceAll("\\s+", " ")
                .strip();
        return JsonObject.EMPTY
                .with("code", response.code())
                .with("message", ("HTTP " + response.code() + " " + excerpt).strip());
    }

    /** A list's items lack their kind, and metadata-only answers have another. */
    private JsonObject stamp(ResourceType type, JsonObject object) {
        JsonObject stamped = type.stamp(object);
        return stamped.equals(object) ? object : parser.reshare(stamped);
    }

    private JsonObject readObject(JsonReader in, Trim trim) throws IOException {
        return (JsonObject) parser.read(expect(in, JsonToken.BEGIN_OBJECT), trim);
    }

    private static JsonReader expect(JsonReader in, JsonToken token) throws IOException {
        if (in.peek() != token) {
            throw new IOException("the answer is not a Kubernetes object");
        }
        return in;
    }
}
