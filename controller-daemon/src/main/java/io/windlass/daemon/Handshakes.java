package io.windlass.daemon;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;

/** Sets up each new HTTPS connection by the policy of that moment. */
final class Handshakes extends HttpsConfigurator {
    private final Supplier<TlsPolicy> policy;

    Handshakes(SSLContext context, Supplier<TlsPolicy> policy) {
        super(context);
        this.policy = policy;
    }

    @Override
    public void configure(HttpsParameters connection) {
        SSLParameters parameters = getSSLContext().getDefaultSSLParameters();
        policy.get().narrow(parameters);
        connection.setSSLParameters(parameters);
    }
}
