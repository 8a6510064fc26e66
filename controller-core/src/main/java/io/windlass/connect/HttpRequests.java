package io.windlass.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.windlass.client.Fence;
import io.windlass.client.RefusedException;
import io.windlass.client.Request;
import io.windlass.client.Verb;
import io.windlass.json.Json;
import io.windlass.resource.ResourceType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.RequestBody;
import okio.BufferedSink;

/** Encodes requests for HTTP. Every name becomes exactly one path segment, whatever it holds. */
final class HttpRequests {
    private static final MediaType JSON = MediaType.get("application/json");
    private static final MediaType JSON_PATCH = MediaType.get("application/json-patch+json");
    private static final MediaType MERGE_PATCH = MediaType.get("application/merge-patch+json");
    private static final MediaType STRATEGIC_PATCH = MediaType.get("application/strategic-merge-patch+json");
    private static final MediaType APPLY = MediaType.get("application/apply-patch+yaml");

    private final HttpUrl server;
    private final Headers headers;
    private volatile Authorized authorized;

    private record Authorized(String authorization, Headers headers) {}

    HttpRequests(Endpoint endpoint, String userAgent) {
        this.server = endpoint.server();
        Headers.Builder common = new Headers.Builder().add("User-Agent", userAgent);
        endpoint.headers().forEach(header -> common.addUnsafeNonAscii(header.getKey(), header.getValue()));
        this.headers = common.build();
        this.authorized = new Authorized("", headers);
    }

    static List<String> pathOf(Request request) {
        ResourceType type = request.type();
        List<String> path = new ArrayList<>(type.group().isEmpty() ? List.of("api") : List.of("apis", type.group()));
        path.add(type.version());
        boolean isCollection = request.verb() == Verb.LIST || request.verb() == Verb.WATCH;
        if (type.namespaced() && !(isCollection && request.key().namespace().isEmpty())) {
            path.add("namespaces");
            path.add(segment(request, "namespace", request.key().namespace()));
        }
        path.add(type.plural());
        if (!isCollection
                && !(request.verb() == Verb.CREATE && request.subresource().isEmpty())) {
            path.add(segment(request, "name", request.key().name()));
        }
        if (!request.subresource().isEmpty()) {
            path.add(request.subresource());
        }
        return path;
    }

    /**
     * Escaping cannot protect these: an empty name would address the whole collection, and the server decodes a slash.
     */
    private static String segment(Request request, String what, String text) {
        if (text.isEmpty() || text.equals(".") || text.equals("..") || text.contains("/") || text.contains("%")) {
            RefusedException.Reason reason = request.verb() == Verb.GET && !text.isEmpty()
                    ? RefusedException.Reason.NOT_FOUND
                    : RefusedException.Reason.INVALID;
            throw new RefusedException(request, reason, Json.of(text) + " is not a valid " + what, null);
        }
        return text;
    }

    okhttp3.Request encode(Request request, List<String> path, String authorization, HttpClients.SocketUser user) {
        HttpUrl.Builder url = server.newBuilder();
        path.forEach(url::addPathSegment);
        request.parameters().forEach(url::addQueryParameter);
        if (request.verb() == Verb.WATCH) {
            url.addQueryParameter("watch", "true");
        }
        Json body = request.body();
        okhttp3.Request.Builder http = new okhttp3.Request.Builder()
                .url(url.build())
                .tag(HttpClients.SocketUser.class, user)
                .headers(headersFor(authorization))
                .header("Accept", accept(request))
                .method(
                        method(request.verb()),
                        body == null ? null : new SentOnce(mediaType(request.verb()), body, request.fence()));
        if (request.verb() != Verb.LIST) {
            // Only a list is large enough to repay compressing it.
            http.header("Accept-Encoding", "identity");
        }
        return http.build();
    }

    /** OkHttp checks each character of a header that is set, and a service account's token has a thousand. */
    private Headers headersFor(String authorization) {
        Authorized last = authorized;
        if (!last.authorization().equals(authorization)) {
            last = new Authorized(
                    authorization,
                    authorization.isEmpty()
                            ? headers
                            : headers.newBuilder()
                                    .set("Authorization", authorization)
                                    .build());
            authorized = last;
        }
        return last.headers();
    }

    static String method(Verb verb) {
        return switch (verb) {
            case GET, LIST, WATCH -> "GET";
            case CREATE -> "POST";
            case UPDATE -> "PUT";
            case JSON_PATCH, MERGE_PATCH, STRATEGIC_PATCH, APPLY -> "PATCH";
            case DELETE -> "DELETE";
        };
    }

    private static MediaType mediaType(Verb verb) {
        return switch (verb) {
            case JSON_PATCH -> JSON_PATCH;
            case MERGE_PATCH -> MERGE_PATCH;
            case STRATEGIC_PATCH -> STRATEGIC_PATCH;
            case APPLY -> APPLY;
            default -> JSON;
        };
    }

    private static String accept(Request request) {
        if (!request.metadataOnly()) {
            // An extension server may declare no type for an action, and then refuses a client that insists on one.
            return request.subresource().isEmpty() ? "application/json" : "application/json, */*";
        }
        String form = request.verb() == Verb.LIST ? "PartialObjectMetadataList" : "PartialObjectMetadata";
        return "application/json;as=" + form + ";g=meta.k8s.io;v=v1,application/json";
    }

    /** Returns whether any of the request's body may have left this process. */
    static boolean mayHaveBeenSent(okhttp3.Request request) {
        return !(request.body() instanceof SentOnce body) || body.begun;
    }

    /** OkHttp repeats a request whose connection dropped, unless its body is one-shot and has begun to be sent. */
    private static final class SentOnce extends RequestBody {
        private final MediaType type;
        private final byte[] bytes;
        private final Fence fence;
        private volatile boolean begun;

        SentOnce(MediaType type, Json body, Fence fence) {
            this.fence = fence;
            this.type = type;
            this.bytes = body.toString().getBytes(UTF_8);
        }

        @Override
        public MediaType contentType() {
            return type;
        }

        @Override
        public long contentLength() {
            return bytes.length;
        }

        @Override
        public boolean isOneShot() {
            return true;
        }

        @Override
        public void writeTo(BufferedSink sink) throws IOException {
            // Making the connection can take longer than what was left of the term.
            if (!fence.permitsWrites()) {
                throw new IOException("the term ended while connecting");
            }
            begun = true;
            sink.write(bytes);
        }
    }
}
