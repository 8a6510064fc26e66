package io.windlass.connect;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.primitives.Ints;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.client.ApiException;
import io.windlass.client.RefusedException;
import io.windlass.client.RefusedException.Reason;
import io.windlass.client.Request;
import io.windlass.client.Transport;
import io.windlass.client.UnknownOutcomeException;
import io.windlass.client.Verb;
import io.windlass.client.WatchEvent;
import io.windlass.client.WatchListener;
import io.windlass.internal.RequestMetrics;
import io.windlass.json.JsonObject;
import io.windlass.json.Trim;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;
import io.windlass.time.Cancellable;
import io.windlass.time.Threads;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import okhttp3.Call;
import okhttp3.ConnectionPool;
import okhttp3.OkHttpClient;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** Speaks to a real API server. It repeats a request only when the server has said that it did nothing: 401 and 429. */
final class HttpTransport implements Transport {
    private static final int MAX_THROTTLED_ATTEMPTS = 10;
    private static final int MAX_RETRY_AFTER_SECONDS = 60;
    private static final Trim WHOLE = HttpAnswers.withoutManagedFields(Trim.NOTHING);

    private final Credentials credentials;
    private final Duration timeout;
    private final String host;
    private final OkHttpClient http;
    private final HttpRequests requests;
    private final HttpAnswers answers = new HttpAnswers();
    private final RequestBudget budget;
    private final RequestMetrics metrics;
    private final Threads threads = new Threads("windlass-watch");
    private final Set<Exchange> underWay = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    HttpTransport(Endpoint endpoint, Connection.Options options) {
        this.credentials = endpoint.credentials();
        this.timeout = options.timeout();
        this.host = endpoint.server().host() + ":" + endpoint.server().port();
        this.requests = new HttpRequests(endpoint, options.userAgent());
        this.budget = new RequestBudget(options.rate(), System.nanoTime());
        this.metrics = new RequestMetrics(options.meters(), host);
        this.http = endpoint.http()
                .get()
                .connectionPool(new ConnectionPool(32, 50, TimeUnit.SECONDS))
                .connectTimeout(Duration.ofSeconds(10))
                .readTimeout(Duration.ZERO)
                .writeTimeout(Duration.ZERO)
                .pingInterval(Duration.ofSeconds(15))
                .followRedirects(false)
                // Racing a host's addresses takes threads of OkHttp's own, which outlive this transport.
                .fastFallback(false)
                .build();
    }

    @Override
    public JsonObject send(Request request) {
        return new Exchange(request, HttpRequests.pathOf(request))
                .run(response ->
                        isBareAcknowledgement(request, response) ? JsonObject.EMPTY : answers.object(response, WHOLE));
    }

    /** An extension server's action, such as starting a machine, may succeed with no body. A stored object never does. */
    private static boolean isBareAcknowledgement(Request request, Response response) {
        return response.body().contentLength() == 0 && !request.subresource().matches("|status|scale");
    }

    @Override
    public JsonObject list(Request request, Trim trim, Consumer<JsonObject> sink) {
        Trim kept = HttpAnswers.withoutManagedFields(trim);
        return new Exchange(request, HttpRequests.pathOf(request))
                .run(response -> answers.page(response, request.type(), kept, sink));
    }

    @Override
    public JsonObject get(List<String> path) {
        ResourceType described = new ResourceType("", "", "", "/" + String.join("/", path), false, false);
        return new Exchange(Request.of(Verb.GET, described, ObjectKey.named("")), path)
                .run(response -> answers.object(response, Trim.NOTHING));
    }

    @Override
    public Cancellable watch(Request request, Trim trim, WatchListener listener) {
        Exchange exchange = new Exchange(request, HttpRequests.pathOf(request));
        Trim kept = HttpAnswers.withoutManagedFields(trim);
        threads.newThread(() -> stream(exchange, kept, listener)).start();
        return exchange;
    }

    private void stream(Exchange exchange, Trim trim, WatchListener listener) {
        ApiException failure = null;
        try {
            exchange.run(response -> {
                listener.opened();
                for (WatchEvent event;
                        (event = answers.event(response.body().source(), exchange.request, trim)) != null; ) {
                    listener.event(event);
                }
                return JsonObject.EMPTY;
            });
        } catch (ApiException e) {
            failure = e;
        } catch (RuntimeException e) {
            failure = new UnknownOutcomeException(exchange.request, "the listener failed: " + e, e);
        }
        if (!exchange.isCancelled()) {
            listener.closed(failure);
        }
    }

    @Override
    public void close() {
        closed = true;
        underWay.forEach(Exchange::cancel);
        threads.joinAll();
        http.connectionPool().evictAll();
    }

    private interface BodyReader {
        JsonObject read(Response response) throws IOException;
    }

    /** One request, through all its attempts. */
    private final class Exchange implements Cancellable {
        private final Request request;
        private final List<String> path;
        private final CountDownLatch cancelled = new CountDownLatch(1);
        private volatile @Nullable Call call;

        Exchange(Request request, List<String> path) {
            this.request = request;
            this.path = path;
        }

        @CanIgnoreReturnValue
        JsonObject run(BodyReader reader) {
            underWay.add(this);
            try {
                return attemptUntilAnswered(reader);
            } catch (ConnectionException e) {
                throw new RefusedException(request, Reason.UNAUTHORIZED, String.valueOf(e.getMessage()), e);
            } finally {
                underWay.remove(this);
            }
        }

        private JsonObject attemptUntilAnswered(BodyReader reader) {
            boolean renewed = false;
            for (int attempt = 1; ; attempt++) {
                pause(request.verb() == Verb.WATCH ? Duration.ZERO : budget.take(System.nanoTime()));
                Credentials.Identity identity = credentials.current();
                okhttp3.Request encoded = requests.encode(request, path, identity.authorization());
                Duration retryAfter = Duration.ZERO;
                try (Response response = execute(encoded)) {
                    if (response.isSuccessful()) {
                        return reader.read(response);
                    }
                    Integer seconds = Ints.tryParse(requireNonNullElse(response.header("Retry-After"), ""));
                    if (response.code() == 401 && !renewed && credentials.refused(identity)) {
                        renewed = true;
                    } else if (mayRepeat(response.code()) && seconds != null && attempt < MAX_THROTTLED_ATTEMPTS) {
                        retryAfter = Duration.ofSeconds(Ints.constrainToRange(seconds, 0, MAX_RETRY_AFTER_SECONDS));
                    } else {
                        throw ApiException.of(request, HttpAnswers.status(response));
                    }
                } catch (IOException e) {
                    throw failure(e, encoded);
                }
                if (renewed && identity.certificate() != null) {
                    // A certificate is presented only when a connection is made.
                    http.connectionPool().evictAll();
                }
                pause(retryAfter);
            }
        }

        /** An eviction's 429 is its answer: a disruption budget said no. */
        private boolean mayRepeat(int code) {
            return code == 429 && !request.subresource().equals("eviction");
        }

        private Response execute(okhttp3.Request encoded) throws IOException {
            Call attempt = http.newCall(encoded);
            Integer watchSeconds = Ints.tryParse(request.parameter("timeoutSeconds"));
            attempt.timeout()
                    .timeout(
                            timeout.plusSeconds(requireNonNullElse(watchSeconds, 0))
                                    .toMillis(),
                            TimeUnit.MILLISECONDS);
            call = attempt;
            if (isCancelled()) {
                throw new RefusedException(request, Reason.UNREACHABLE, "the client was closed", null);
            }
            request.checkFence();
            long start = System.nanoTime();
            int code = 0;
            try {
                Response response = attempt.execute();
                code = response.code();
                return response;
            } finally {
                metrics.record(encoded.method(), code, System.nanoTime() - start);
            }
        }

        private ApiException failure(IOException e, okhttp3.Request encoded) {
            if (e instanceof HttpAnswers.UnreadableEvent) {
                return new RefusedException(request, Reason.EXPIRED, String.valueOf(e.getMessage()), e);
            }
            if (!HttpRequests.mayHaveBeenSent(encoded)) {
                request.checkFence();
            }
            if (e instanceof InterruptedIOException) {
                // The idle connections have probably gone the same way, and each would cost a time-out to find out.
                http.connectionPool().evictAll();
            }
            String detail = "the API server at " + host + ": "
                    + causeOf(e).lines().findFirst().orElse("");
            boolean neverConnected = e instanceof ConnectException
                    || e instanceof UnknownHostException
                    || e instanceof NoRouteToHostException
                    || e instanceof SSLHandshakeException
                    || e instanceof SSLPeerUnverifiedException;
            return (request.verb().isWrite() ? !HttpRequests.mayHaveBeenSent(encoded) : neverConnected)
                    ? new RefusedException(request, Reason.UNREACHABLE, "cannot reach " + detail, e)
                    : new UnknownOutcomeException(request, "lost " + detail, e);
        }

        private static String causeOf(IOException e) {
            if (e instanceof InterruptedIOException) {
                // OkHttp throws the same for a time-out and for an interrupt.
                return Thread.currentThread().isInterrupted() ? "the caller was interrupted" : "no answer in time";
            }
            Throwable root = Throwables.getRootCause(e);
            return root instanceof EOFException
                    ? "the connection was closed"
                    : requireNonNullElse(root.getMessage(), root.toString());
        }

        private void pause(Duration length) {
            try {
                if (!length.isZero() && cancelled.await(length.toNanos(), TimeUnit.NANOSECONDS)) {
                    throw new RefusedException(request, Reason.UNREACHABLE, "the client was closed", null);
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new RefusedException(request, Reason.UNREACHABLE, "interrupted while waiting to send", e);
            }
        }

        boolean isCancelled() {
            return closed || cancelled.getCount() == 0;
        }

        @Override
        public void cancel() {
            cancelled.countDown();
            Call current = call;
            if (current != null) {
                current.cancel();
            }
        }
    }
}
