package io.windlass.testkit.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Ints;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.util.Set;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.RequestBody;
import okio.BufferedSource;
import okio.Okio;

/**
 * As much HTTP/1.1 as Kubernetes clients speak. The JDK's server would not do: it cannot see a client hang up on a
 * watch, and it delays small replies unless a property is set for the whole JVM.
 */
final class Wire {
    private static final Set<String> OF_ONE_HOP =
            Set.of("host", "connection", "content-length", "transfer-encoding", "accept-encoding", "upgrade");
    private static final int MAX_LINE = 1 << 20;
    private static final int MAX_BODY = 64 << 20;

    private final BufferedSource in;
    private final OutputStream out;

    Wire(Socket socket) throws IOException {
        socket.setTcpNoDelay(true);
        this.in = Okio.buffer(Okio.source(socket.getInputStream()));
        this.out = new BufferedOutputStream(socket.getOutputStream());
    }

    /** Reads the next request, and addresses it to {@code server} whatever host it names. */
    okhttp3.Request readRequest(String server) throws IOException {
        String[] start = in.readUtf8LineStrict(MAX_LINE).split(" ");
        HttpUrl url = start.length == 3 && start[1].startsWith("/") ? HttpUrl.parse(server + start[1]) : null;
        if (url == null) {
            throw new ProtocolException("not an HTTP request for a path");
        }
        Headers.Builder read = new Headers.Builder();
        for (String line = in.readUtf8LineStrict(MAX_LINE); !line.isEmpty(); line = in.readUtf8LineStrict(MAX_LINE)) {
            read.add(line);
        }
        Headers headers = read.build();
        byte[] body = headers.get("Transfer-Encoding") != null
                ? readChunks()
                : readBytes(requireNonNullElse(headers.get("Content-Length"), "0"), 10);
        return new okhttp3.Request.Builder()
                .url(url)
                .headers(endToEnd(headers))
                .header("Accept-Encoding", "identity")
                .method(start[0], start[0].matches("GET|HEAD") ? null : RequestBody.create(body))
                .build();
    }

    private byte[] readChunks() throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        byte[] chunk;
        do {
            chunk = readBytes(in.readUtf8LineStrict(MAX_LINE), 16);
            body.write(chunk);
            in.readUtf8LineStrict(MAX_LINE);
        } while (chunk.length > 0);
        return body.toByteArray();
    }

    private byte[] readBytes(String count, int radix) throws IOException {
        Integer length = Ints.tryParse(count, radix);
        if (length == null || length < 0 || length > MAX_BODY) {
            throw new ProtocolException("\"" + count + "\" is not the length of a body");
        }
        return in.readByteArray(length);
    }

    private static Headers endToEnd(Headers headers) {
        Headers.Builder kept = headers.newBuilder();
        OF_ONE_HOP.forEach(kept::removeAll);
        return kept.build();
    }

    void writeReply(int code, Headers headers, byte[] body) throws IOException {
        writeHead(code, headers, "Content-Length: " + body.length);
        out.write(body);
        out.flush();
    }

    void startStream(int code, Headers headers) throws IOException {
        writeHead(code, headers, "Transfer-Encoding: chunked\r\nConnection: close");
        out.flush();
    }

    /** An empty chunk ends the stream. */
    void writeChunk(byte[] chunk) throws IOException {
        out.write((Integer.toHexString(chunk.length) + "\r\n").getBytes(UTF_8));
        out.write(chunk);
        out.write("\r\n".getBytes(UTF_8));
        out.flush();
    }

    private void writeHead(int code, Headers headers, String framing) throws IOException {
        StringBuilder head = new StringBuilder("HTTP/1.1 " + code + " \r\n");
        Headers kept = endToEnd(headers);
        for (int i = 0; i < kept.size(); i++) {
            head.append(kept.name(i)).append(": ").append(kept.value(i)).append("\r\n");
        }
        out.write(head.append(framing).append("\r\n\r\n").toString().getBytes(UTF_8));
    }

    void awaitHangUp() throws IOException {
        in.readAll(Okio.blackhole());
    }
}
