package io.windlass.cdi.worker;

import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Doubles;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.io.IOException;
import java.net.Proxy;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.ConnectionPool;
import okhttp3.Dispatcher;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Response;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads progress from the metrics of worker pods, on a few threads of its own that end when idle. */
public final class PodProgress implements Progress {
    private static final Logger LOG = LoggerFactory.getLogger(PodProgress.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(2);
    private static final long SHORTEST_GAP_NANOS = Duration.ofMillis(1500).toNanos();
    private static final long MOST_BYTES = 1 << 20;
    private static final int THREADS = 16;

    private final Supplier<OkHttpClient> http = Suppliers.memoize(PodProgress::client);
    private final Cache<Meter, Reading> readings =
            CacheBuilder.newBuilder().expireAfterAccess(Duration.ofMinutes(1)).build();

    private static final class Reading {
        final AtomicBoolean underWay = new AtomicBoolean();
        /** A pod that has just started has nothing to tell, so the first request waits for the next poll too. */
        volatile long begun = System.nanoTime();

        volatile OptionalDouble percent = OptionalDouble.empty();
    }

    @Override
    public OptionalDouble latest(Meter meter, Runnable onChange) {
        Reading reading = readings.asMap().computeIfAbsent(meter, unused -> new Reading());
        if (InetAddresses.isInetAddress(meter.address())
                && System.nanoTime() - reading.begun >= SHORTEST_GAP_NANOS
                && reading.underWay.compareAndSet(false, true)) {
            reading.begun = System.nanoTime();
            HttpUrl url = new HttpUrl.Builder()
                    .scheme("https")
                    .host(meter.address())
                    .port(meter.port())
                    .addPathSegment("metrics")
                    .build();
            http.get()
                    .newCall(new okhttp3.Request.Builder().url(url).build())
                    .enqueue(new Answer(meter, reading, onChange));
        }
        return reading.percent;
    }

    private record Answer(Meter meter, Reading reading, Runnable onChange) implements Callback {
        @Override
        public void onResponse(Call call, Response response) {
            try (response) {
                OptionalDouble percent = parse(response.peekBody(MOST_BYTES).string(), meter);
                boolean changed = percent.isPresent() && !percent.equals(reading.percent);
                reading.percent = changed ? percent : reading.percent;
                reading.underWay.set(false);
                if (changed) {
                    onChange.run();
                }
            } catch (IOException e) {
                onFailure(call, e);
            }
        }

        /** A worker pod refuses connections as it starts and as it ends, so this is logged only at debug. */
        @Override
        public void onFailure(Call call, IOException e) {
            LOG.debug("No progress from {}: {}", meter.address(), e.toString());
            reading.underWay.set(false);
        }
    }

    static OptionalDouble parse(String metrics, Meter meter) {
        String owner = "ownerUID=\"" + meter.ownerUid() + "\"";
        return metrics.lines()
                .filter(line -> line.startsWith(meter.metric() + "{") && line.contains(owner))
                .map(line -> Doubles.tryParse(
                        line.substring(line.lastIndexOf('}') + 1).strip().split(" ", 2)[0]))
                .filter(Objects::nonNull)
                .mapToDouble(Double::doubleValue)
                .filter(percent -> percent >= 0 && percent <= 100)
                .findFirst();
    }

    /** A worker pod signs its own certificate, so there is nothing to verify it by. Nothing is sent but the request. */
    private static OkHttpClient client() {
        ThreadPoolExecutor threads = new ThreadPoolExecutor(
                THREADS,
                THREADS,
                10,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                new ThreadFactoryBuilder()
                        .setDaemon(true)
                        .setNameFormat("progress-%d")
                        .build());
        threads.allowCoreThreadTimeOut(true);
        Dispatcher dispatcher = new Dispatcher(threads);
        dispatcher.setMaxRequests(THREADS);
        try {
            AnyServer trust = new AnyServer();
            SSLContext tls = SSLContext.getInstance("TLS");
            tls.init(null, new TrustManager[] {trust}, null);
            return new OkHttpClient.Builder()
                    .dispatcher(dispatcher)
                    .connectionPool(new ConnectionPool(1024, 10, TimeUnit.SECONDS))
                    .protocols(List.of(Protocol.HTTP_1_1))
                    .sslSocketFactory(tls.getSocketFactory(), trust)
                    .hostnameVerifier((host, session) -> true)
                    .proxy(Proxy.NO_PROXY)
                    .followRedirects(false)
                    .callTimeout(TIMEOUT)
                    .build();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java runtime has no TLS", e);
        }
    }

    private static final class AnyServer implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
            throw new CertificateException("only servers are accepted");
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
